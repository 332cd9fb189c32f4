#pragma once

#include "client/formats/format.h"
#include "client/formats/obj/library.h"

// Each adds a library and its textures to `files`, and returns its name for an `mtllib`.
namespace sinew::formats {

/// Of the materials that the geometry uses. Empty if the asset defines none of them. Warns of what
/// MTL cannot say.
[[nodiscard]] std::string write_library(const Geometry& geometry, const Asset& asset,
                                        SideFiles& files, const Writing& writing);

/// The library's own text, with the paths of its textures changed to those of their copies. If
/// `kept` is not null, it has only the materials of those names.
[[nodiscard]] std::string copy_library(const ObjLibrary& library, const std::set<std::string>* kept,
                                       SideFiles& files, ExtraNames& lost);

}  // namespace sinew::formats
