#pragma once

#include "client/formats/formats.h"
#include "client/formats/ply/tables.h"

namespace sinew::formats {

/// A `face` element with the rows of `faces`, which may be null, and then the triangles of
/// `strips`. A triangle has the numbers of its strip's row, and zero for those that only faces
/// have.
[[nodiscard]] PlyElement faces_with_strips(const PlyElement* faces, const PlyElement& strips,
                                           const std::string& name, Warnings& warnings);

}  // namespace sinew::formats
