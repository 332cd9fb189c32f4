#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "client/formats/fbx/document.h"
#include "client/formats/side_files.h"

namespace sinew::formats::fbx {

/// Reads each of a document's pictures once, however many materials have it.
class TextureReader {
 public:
  explicit TextureReader(Document& document) : document_(document) {}

  /// The picture of a Texture, embedded or beside the file, as `geometry`'s UV sets map it. Nothing
  /// if it is missing or no picture, and it is then among the document's extras.
  [[nodiscard]] std::optional<Texture> read(const Object& texture, const Object& geometry);

 private:
  // Each is empty if there is none.
  [[nodiscard]] SharedBytes content(const Object& video);
  [[nodiscard]] SharedBytes embedded_picture(const Object& texture);
  [[nodiscard]] SharedBytes picture_beside(const Object& texture);

  Document& document_;
  std::map<const Object*, SharedBytes> contents_;
  TextureFiles files_;
};

/// A Texture's file name, with no folder.
[[nodiscard]] std::string picture_name(const Object& texture);

/// The files of its textures. Throws InputError if the file is damaged.
[[nodiscard]] std::vector<std::filesystem::path> texture_paths(const std::filesystem::path& path);

}  // namespace sinew::formats::fbx
