#pragma once

#include <string>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// Caps a surface's narrow holes, and drops its fins and the small solids that lie behind it. A
/// hole is narrow if the square of its rim's length is less than the area of the surface around it.
/// A cap counts as part of the face beside it.
[[nodiscard]] CleanMesh fill_holes(CleanMesh surface);

/// The solid that a nearly closed mesh stands for: holes filled, small loose sheets dropped.
/// Throws InputError, naming `source` and a face, if a hole is so wide that the inside is in doubt.
[[nodiscard]] CleanMesh repaired_solid(CleanMesh solid, const std::string& source);

}  // namespace sinew
