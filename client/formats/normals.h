#pragma once

#include "core/geometry/geometry.h"

namespace sinew::formats {

/// For a mesh of which only some objects had normals: those of no length become their faces'.
void fill_missing_normals(Geometry& mesh);

}  // namespace sinew::formats
