#pragma once

#include <string>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// Without its fins and the small solids that lie behind it, and with its narrow holes capped. A
/// hole is narrow if a square as wide as its rim is long has less area than the surface around it.
/// A cap counts as part of the face beside it.
[[nodiscard]] CleanMesh fill_holes(CleanMesh surface);

/// The solid that a nearly closed mesh stands for: patched, and without its small loose sheets.
/// Throws InputError, naming `source` and a face, if a hole is so wide that the inside is in doubt.
[[nodiscard]] CleanMesh repaired_solid(CleanMesh solid, const std::string& source);

}  // namespace sinew
