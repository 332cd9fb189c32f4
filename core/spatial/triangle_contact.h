#pragma once

#include <array>
#include <optional>

#include "core/geometry/geometry.h"

namespace sinew {

using TriangleCorners = std::array<Eigen::Vector3f, 3>;

/// False only if the corners, which are finite, lie exactly on one line.
[[nodiscard]] bool has_area(const TriangleCorners& triangle);

/// A point that two triangles with area share, if they cross, touch or overlap in one plane.
/// Whether there is one is decided exactly for all finite floats; the point itself is rounded.
[[nodiscard]] std::optional<Vec3> triangle_contact(const TriangleCorners& first,
                                                   const TriangleCorners& second);

}  // namespace sinew
