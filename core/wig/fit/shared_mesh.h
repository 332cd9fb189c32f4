#pragma once

#include <optional>

#include "core/wig/head.h"

namespace sinew {

/// The vertices of the source's `body()` where the target has the same points, if the two have the
/// same faces and those stand for the same places. Faces that merely agree in their numbers do not:
/// their edges are torn, they are inside out, or the features of the face lie elsewhere on them.
[[nodiscard]] std::optional<Positions> on_shared_mesh(const Head& source, const Head& target);

/// Whether `moved`, which `on_shared_mesh` gave, has the source's own cranium at any size.
[[nodiscard]] bool keeps_cranium(const Head& source, const Positions& moved);
/// Whether it also has a body that bends.
[[nodiscard]] bool is_other_pose(const Head& source, const Positions& moved);

/// Where a place on the skin, or on the whole body, is among moved vertices.
[[nodiscard]] inline Vec3 place_among(const Positions& moved, const TriangleMesh& mesh,
                                      const SurfacePoint& place) {
  return Mat3(moved(Eigen::all, mesh.triangles.col(place.triangle))) * place.weights;
}

}  // namespace sinew
