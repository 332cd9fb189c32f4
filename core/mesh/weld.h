#pragma once

#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

struct Welded {
  Positions vertices;
  std::vector<int> vertex_of_point;  ///< -1 for a point that no element uses.
};

/// Merges the used points that coincide to within rounding, keeping their order.
[[nodiscard]] Welded weld(const Geometry& geometry);

}  // namespace sinew
