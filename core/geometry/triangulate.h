#pragma once

#include <array>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// Splits a polygon, which may be concave or bent, into triangles of the same winding. Appends
/// indices into `loop` to `triangles`.
void triangulate(const std::vector<Vec3>& loop, std::vector<std::array<int, 3>>& triangles);

}  // namespace sinew
