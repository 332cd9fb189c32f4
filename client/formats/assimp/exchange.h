#pragma once

#include <array>
#include <cstdint>
#include <fstream>
#include <string>
#include <type_traits>
#include <vector>

// What passes between sinew and sinew-assimp, which are built together and run on one machine:
//   sinew-assimp FORMAT FILE REPLY
namespace sinew::formats::assimp {

/// Raise it with any change here.
constexpr std::uint64_t kVersion = 0x53494e4541000001;
/// sinew-assimp exits with this when the input is at fault, and prints why.
constexpr int kRefused = 3;

/// Each array has one value for each corner of each polygon, in the file's order.
struct Mesh {
  std::string name;
  std::vector<float> positions;
  std::vector<float> normals;
  std::vector<std::vector<float>> uv_sets;
  std::vector<std::vector<float>> color_sets;  ///< With alpha.
};

struct Material {
  enum Map { kColor, kOpacity, kMetallic, kRoughness, kShininess, kEmission, kNormal, kOcclusion };

  std::string name;
  std::array<float, 3> color = {1, 1, 1};
  std::array<float, 3> emission = {};
  float opacity = 1;
  float shininess = 0;
  std::array<std::string, kOcclusion + 1> maps;  ///< File names. Empty where it has none.
};

struct Scene {
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
};

/// One function both reads and writes each type, so the two cannot disagree.
template <bool kReads>
class Reply {
 public:
  explicit Reply(const std::string& path)
      : stream_(path, std::ios::binary | (kReads ? std::ios::in : std::ios::out)) {}

  /// False if the file fails, or is of another version.
  [[nodiscard]] bool transfer(Scene& scene) {
    std::uint64_t version = kVersion;
    pass(version);
    if (version != kVersion) return false;
    pass_each(scene.meshes, scene.materials);
    return static_cast<bool>(stream_.flush());
  }

 private:
  template <class... Values>
  void pass_each(Values&... values) {
    (pass(values), ...);
  }

  void pass_bytes(void* bytes, std::size_t size) {
    if constexpr (kReads) {
      stream_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
    } else {
      stream_.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size));
    }
  }

  template <class Value>
  void pass(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else {
      if constexpr (requires { value.resize(0); }) {
        std::size_t size = value.size();
        pass(size);
        if (kReads && stream_) value.resize(size);
      }
      if constexpr (std::is_arithmetic_v<typename Value::value_type>) {
        pass_bytes(value.data(), value.size() * sizeof(typename Value::value_type));
      } else {
        for (auto& item : value) pass(item);
      }
    }
  }

  void pass(Mesh& m) { pass_each(m.name, m.positions, m.normals, m.uv_sets, m.color_sets); }
  void pass(Material& m) { pass_each(m.name, m.color, m.emission, m.opacity, m.shininess, m.maps); }

  std::fstream stream_;
};

}  // namespace sinew::formats::assimp
