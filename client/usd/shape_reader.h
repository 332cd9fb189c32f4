#pragma once

#include <optional>

#include "client/usd/scene.h"

namespace sinew::usd {

/// Nothing if the prim is not a mesh, curves or points.
[[nodiscard]] std::optional<Kind> kind_of(const UsdPrim& prim);

/// One such prim, with its primvars, and with the points and the elements that it lists. Some of
/// those may be empty, and its corners are not checked.
[[nodiscard]] Geometry read_as_authored(const UsdPrim& prim, UsdTimeCode time);
/// Which of those elements are empty, or are holes.
[[nodiscard]] std::vector<bool> unseen_elements(const UsdPrim& prim, UsdTimeCode time,
                                                const Geometry& authored);

/// As Sinew holds it, in its own space: faces run counter-clockwise, holes are removed, loops are
/// closed, and parts are labelled.
[[nodiscard]] Geometry read_shape(const Scene& scene, const UsdPrim& prim, UsdTimeCode time);

/// Moves its points, normals, velocities and widths. Faces stay outward through a mirror.
void transform(Geometry& geometry, const Eigen::Affine3d& map);

}  // namespace sinew::usd
