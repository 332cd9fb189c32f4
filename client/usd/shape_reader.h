#pragma once

#include <optional>

#include "client/usd/openusd.h"
#include "core/geometry/geometry.h"

namespace sinew::usd {

/// Nothing if the prim is not a mesh, curves or points.
[[nodiscard]] std::optional<Kind> kind_of(const UsdPrim& prim);

/// One such prim, in its own space. Faces run counter-clockwise, and holes are removed.
[[nodiscard]] Geometry read_shape(const UsdPrim& prim, UsdTimeCode time);

/// Moves its points, normals, velocities and widths. Faces stay outward through a mirror.
void transform(Geometry& geometry, const Eigen::Affine3d& map);

}  // namespace sinew::usd
