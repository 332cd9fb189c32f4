#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "client/formats/files.h"
#include "client/formats/gltf/json.h"
#include "client/formats/names.h"
#include "core/geometry/errors.h"

namespace sinew::formats::gltf {

constexpr const char* kDraco = "KHR_draco_mesh_compression";
constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
constexpr const char* kPointer = "KHR_animation_pointer";
constexpr const char* kQuantization = "KHR_mesh_quantization";
constexpr const char* kTextureTransform = "KHR_texture_transform";

/// A file's JSON and its buffers, to read or to change. Its functions throw Damage.
class Document {
 public:
  Document();  ///< With nothing in it.
  /// Decompresses what is compressed, and turns a VRM 0.x to face +Z.
  explicit Document(const std::filesystem::path& path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  Json json;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string name() const { return printable(path_.string()); }
  /// The extensions by which the file was compressed.
  [[nodiscard]] const std::set<std::string>& compressions() const { return compressions_; }
  /// The buffer views that no accessor or image of the file used, so that an extension may.
  [[nodiscard]] const std::vector<int>& spare_views() const { return spare_views_; }
  [[nodiscard]] bool has_further_chunks() const { return has_further_chunks_; }

  /// An object in one of the file's lists, such as "nodes".
  [[nodiscard]] const Json& item(std::string_view list, int index) const;
  [[nodiscard]] Json& item(std::string_view list, int index);

  /// Those of a buffer view, or of anything else with a buffer, an offset and a length.
  [[nodiscard]] std::string_view bytes_of(const Json& view) const;
  /// Returns a buffer view of the bytes, for the caller to put in the JSON.
  [[nodiscard]] Json store(std::string bytes);

  /// Counts numbers about to be stored, since a small file can repeat its data without end.
  void claim(std::size_t numbers) const;
  /// For another pass over the same data.
  void forget_claims() const { claimed_ = 0; }
  [[nodiscard]] std::size_t stored_bytes() const { return stored_bytes_; }

 private:
  void load_buffers(std::string_view binary_chunk);
  void decompress();

  std::filesystem::path path_;
  std::deque<std::string> storage_;
  std::vector<std::string_view> buffers_;
  std::set<std::string> compressions_;
  std::vector<int> spare_views_;
  bool has_further_chunks_ = false;
  std::size_t stored_bytes_ = 0;
  mutable std::size_t claimed_ = 0;
};

/// The bytes of an address that starts with "data:".
[[nodiscard]] std::string data_in_uri(std::string_view uri);
/// The path that any other address stands for.
[[nodiscard]] std::filesystem::path path_in_uri(std::string_view uri);

/// Those of materials, textures and lights, which leave geometry alone.
[[nodiscard]] bool is_about_looks(std::string_view extension);
[[nodiscard]] bool is_of_vrm(std::string_view extension);
/// Those that it has, whatever it declares.
[[nodiscard]] std::set<std::string> extensions_in(const Json& json);

[[noreturn]] void refuse_damaged(const std::filesystem::path& path, std::string_view cause);
[[noreturn]] void refuse_invalid(const std::filesystem::path& path, const Json::exception& error);

/// Returns what `work` does, and throws any damage that it meets as an InputError.
template <class Work>
auto naming_the_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const Damage& damage) {
    refuse_damaged(path, damage.what());
  } catch (const Json::exception& error) {
    refuse_invalid(path, error);
  }
}

}  // namespace sinew::formats::gltf
