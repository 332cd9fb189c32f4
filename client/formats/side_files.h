#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/asset.h"
#include "client/formats/files.h"
#include "client/formats/image_files.h"

// The material libraries and textures that OBJ, PLY and FBX files name.
namespace sinew::formats {

/// The file that `name` means, from `folder`. Names come from other machines, so they may have
/// quotes, backslashes, another case, or leading folders that are not here.
[[nodiscard]] std::optional<std::filesystem::path> find_named_file(
    const std::filesystem::path& folder, std::string_view name);

/// Whether the names that one file gives mean the same from the other.
[[nodiscard]] bool are_in_one_folder(const std::filesystem::path& first,
                                     const std::filesystem::path& second);

/// Nothing if it is missing, over `most_bytes` or not an image. So a file cannot have any other
/// file of the machine copied into an output.
[[nodiscard]] std::optional<std::string> read_image_file(const std::filesystem::path& path,
                                                         std::uintmax_t most_bytes);

/// Reads the textures of one file, each once. They may have 2 GiB in all.
class TextureFiles {
 public:
  /// Nothing if it is missing, over the limit or not an image.
  [[nodiscard]] std::optional<Texture> read(const std::filesystem::path& folder,
                                            std::string_view name);

 private:
  std::uintmax_t room_ = std::uintmax_t{2} << 30;
  std::map<std::filesystem::path, SharedBytes> pictures_;
};

/// The files that are to go beside one output.
class SideFiles {
 public:
  explicit SideFiles(std::filesystem::path owner) : owner_(std::move(owner)) {}

  /// Each returns the path by which the owner names it: one word, with no quotes.
  [[nodiscard]] std::string add(const std::string& name, std::string bytes);
  [[nodiscard]] std::string add(const Texture& texture);

  [[nodiscard]] OutputFile finish(std::string bytes_of_owner) &&;

 private:
  std::string add_in(const std::string& folder, const std::string& name, std::string bytes);

  std::filesystem::path owner_;
  std::map<std::filesystem::path, OutputFile> files_;
  std::map<std::pair<std::string, SharedBytes>, std::string> textures_;  // Their paths.
};

}  // namespace sinew::formats
