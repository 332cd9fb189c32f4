#pragma once

#include <fmt/format.h>
#include <tiny_gltf.h>

#include <map>

#include "client/formats/formats.h"
#include "core/geometry/character.h"

// What the parts of the glTF reader share.
namespace sinew::formats {

/// A parsed file. tinygltf checks few indices and no bounds, so every use goes through here.
class GltfFile {
 public:
  explicit GltfFile(const std::filesystem::path& path);

  [[nodiscard]] const tinygltf::Model& model() const { return model_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// tinygltf drops such channels with no word.
  [[nodiscard]] bool animates_nodes_by_pointer() const { return animates_nodes_by_pointer_; }

  [[noreturn]] void refuse(const std::string& cause) const;

  template <class Item>
  const Item& item(const std::vector<Item>& items, int index, std::string_view what) const {
    if (index < 0 || index >= std::ssize(items))
      refuse(fmt::format("it refers to {} {}, but has {}", what, index, items.size()));
    return items[index];
  }

  /// One column for each of an accessor's elements. `use` names it in errors. A `width` or `count`
  /// of -1 allows any.
  Eigen::MatrixXf floats(int accessor, std::string_view use, int width = -1, int count = -1);
  Eigen::MatrixXi integers(int accessor, std::string_view use, int width = -1, int count = -1);

  /// Counts numbers about to be stored, since a small file can repeat its data without end.
  void claim(std::int64_t numbers);

 private:
  template <class Number>
  Eigen::MatrixX<Number> read(int index, std::string_view use, int width, int count);

  std::string name_;
  bool animates_nodes_by_pointer_ = false;
  tinygltf::Model model_;
  std::size_t buffer_bytes_ = 0;
  std::int64_t claimed_ = 0;
};

/// Hands out each name once, and numbers the repeats.
class UniqueNames {
 public:
  std::string take(const std::string& wanted, const std::string& if_empty);

 private:
  std::map<std::string, int> repeats_;
};

inline bool is_weighted(const tinygltf::Primitive& primitive) {
  return primitive.attributes.contains("JOINTS_0") && primitive.attributes.contains("WEIGHTS_0");
}

struct GltfSkin {
  Eigen::Affine3d to_scene = Eigen::Affine3d::Identity();  ///< Places its meshes at rest.
  std::vector<int> joints;  ///< In the file's order; -1 if the inverse bind matrix is flat.
};

struct GltfSkeleton {
  std::vector<Joint> joints;
  std::vector<int> joint_of_node;  ///< -1 for nodes that carry nothing.
  std::vector<int> mesh_nodes;     ///< Those of the default scene, depth first.
  std::vector<GltfSkin> skins;
};

/// A character's node that is scaled to nothing is bound at full size, since a clip may show it.
enum class GltfUse { kCharacter, kGeometry };

GltfSkeleton read_gltf_skeleton(GltfFile& file, GltfUse use);

/// The morphs of one node, which lie together in the character's.
struct GltfMorphRange {
  int first = 0;
  int count = 0;
};

/// Fills in the mesh, its weights and its morphs. Returns the morphs of each node.
std::vector<GltfMorphRange> read_gltf_meshes(GltfFile& file, const GltfSkeleton& skeleton,
                                             Kind preferred, Character& character,
                                             Warnings& warnings);

}  // namespace sinew::formats
