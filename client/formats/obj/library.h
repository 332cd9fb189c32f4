#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/side_files.h"

// Finding material libraries, and the files that they name.
namespace sinew::formats {

struct ObjLibrary {
  std::string name;            ///< As the OBJ file gives it.
  std::filesystem::path path;  ///< Empty if no such file is found.
  /// Empty unless the file defines a material, so that no other file can be copied as one.
  std::string text;
};

/// Those that one `mtllib` statement of the file at `obj` names.
[[nodiscard]] std::vector<ObjLibrary> find_libraries(const std::filesystem::path& obj,
                                                     std::span<const std::string_view> words);

/// A statement such as `map_Kd -s 2 2 my skin.png`.
struct MapStatement {
  std::string_view file;  ///< Points into the library's text.
  Texture placement;      ///< With no name and no bytes.
  bool names_channel = false;
  std::vector<std::string> other_options;  ///< That change the picture, and that a Texture lacks.
};

[[nodiscard]] MapStatement parse_map_statement(std::span<const std::string_view> words);

/// Its libraries and their textures, of those that are there.
[[nodiscard]] std::vector<std::filesystem::path> files_named_by_obj(
    const std::filesystem::path& path);

constexpr const char* kUnreadLibraries = "material libraries that are missing or empty";

}  // namespace sinew::formats
