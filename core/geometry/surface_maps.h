#pragma once

#include <vector>

#include "core/geometry/geometry.h"

// What a deformation of a mesh does to the directions at its points. `moved` has the points and the
// faces of `rest`. Neither function depends on how faces are wound, or opens an unwelded seam.
namespace sinew {

/// Turns authored normals with the faces around them, so that hard edges and sculpted shading
/// stay. A normal of no length becomes that of its faces. One whose faces have no area is kept.
void turn_normals(const Geometry& rest, const Geometry& moved, Attribute& normals);

/// The deformation gradient at each point, for tangents and morph offsets. Along the normal it
/// scales as the surface does. A point on no face gets `elsewhere`.
[[nodiscard]] std::vector<Mat3> deformation_gradients(const Geometry& rest, const Geometry& moved,
                                                      const Mat3& elsewhere = Mat3::Identity());

}  // namespace sinew
