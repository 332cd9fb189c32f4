#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "client/formats/fbx/document.h"

namespace sinew::formats::fbx {

/// The picture of a Texture, embedded or beside the file, as `geometry`'s UV sets map it. Nothing
/// if it is missing or no picture, and it is then among the document's extras.
[[nodiscard]] std::optional<Texture> read_texture(Document& document, const Object& texture,
                                                  const Object& geometry);

/// A Texture's file name, with no folder.
[[nodiscard]] std::string picture_name(const Object& texture);

/// The files of its textures. Throws InputError if the file is damaged.
[[nodiscard]] std::vector<std::filesystem::path> texture_paths(const std::filesystem::path& path);

}  // namespace sinew::formats::fbx
