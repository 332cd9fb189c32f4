#pragma once

#include <stop_token>

#include "core/implicit/expression/tape.h"
#include "core/implicit/meshing/contour.h"

namespace sinew::implicit {

/// The field's derivatives at each point: along X, Y and Z, and per second. They are finite.
using Slopes = Eigen::Matrix4Xf;

/// Moves each point onto the field's surface, by less than a voxel, where that brings it nearer.
[[nodiscard]] Slopes project(const Tape& tape, double voxel_size, Points& points,
                             const std::stop_token& stop);

/// A contour with its vertices projected onto the surface. Where that bends sharply, a vertex goes
/// to the least-squares intersection of the tangent planes, as in dual contouring. So creases are
/// clean, and thin parts keep their volume. No face is turned over.
struct FittedMesh {
  QuadMesh mesh;
  Slopes slopes;
  Points normals;  ///< The field's own, or the faces' where it has none.
};
[[nodiscard]] FittedMesh fit_to_surface(const Tape& tape, double voxel_size, QuadMesh contour,
                                        const std::stop_token& stop);

}  // namespace sinew::implicit
