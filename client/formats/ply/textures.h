#pragma once

#include "client/formats/format.h"
#include "client/formats/ply/tables.h"
#include "client/formats/ply/writer.h"
#include "client/formats/side_files.h"

// PLY's one kind of material: a colour texture, named in a comment.
namespace sinew::formats {

/// Empty unless the comment names a texture.
[[nodiscard]] std::string_view texture_in_comment(std::string_view comment);
[[nodiscard]] std::vector<std::string> textures_named_in(const PlyTables& tables);

/// Gives a mesh that has no materials one for each texture, named after it. Returns which texture
/// each material has, or -1.
[[nodiscard]] std::vector<int> label_by_textures(const std::vector<std::string>& textures,
                                                 Geometry& mesh);

/// Adds the colour maps of its materials to `files`, and warns of the rest.
[[nodiscard]] PlyTextures ply_textures_of(const Geometry& geometry, const Asset& asset,
                                          SideFiles& files, const Writing& writing);

/// Those that are there.
[[nodiscard]] std::vector<std::filesystem::path> files_named_by_ply(
    const std::filesystem::path& path);

}  // namespace sinew::formats
