#pragma once

#include <Eigen/Geometry>

#include <vector>

#include "core/geometry/geometry.h"
#include "core/wig/kernels.h"

namespace sinew {

/// A regular grid of quadratic B-splines. Its fields are smooth, reproduce affine maps, and cost
/// nothing to store per point.
class Lattice {
 public:
  /// One column per node: a vector, and a fourth number for its weight.
  using Field = Eigen::Matrix4Xf;

  /// Covers `box`. The cells grow past `cell` if there would be over a million.
  Lattice(const Eigen::AlignedBox3f& box, double cell);

  [[nodiscard]] Field zero_field() const;
  [[nodiscard]] Vec3 node_position(int node) const;

  /// The field at each point. A point outside the box gets the value at the box's wall.
  [[nodiscard]] Points interpolate(const Field& field, const Points& points) const;

  /// The transpose of interpolation: each node's weighted sum of the values at nearby points.
  [[nodiscard]] Field spread(const Eigen::Matrix4Xf& values, const Points& points) const;

 private:
  kernels::Grid grid_{};
};

/// The box, about the geometry's own origin, of the points that its elements use.
[[nodiscard]] Eigen::AlignedBox3f used_bounds(const Geometry& geometry);

}  // namespace sinew
