#pragma once

#include <functional>
#include <vector>

#include "core/spatial/closest_point.h"

namespace sinew {

/// A cached signed-distance query of the skin, which bounds and estimates the heights around it.
struct Probe {
  Vec3 at = Vec3::Zero();
  double height = -HUGE_VAL;  ///< Negative inside. Minus infinity if unknown.
  Vec3 outward = Vec3::Zero();

  /// The height of `position` is at least this.
  [[nodiscard]] double least_height(const Vec3& position) const {
    return height - (position - at).norm();
  }
  /// The height of `position` if the skin were flat.
  [[nodiscard]] double likely_height(const Vec3& position) const {
    return height + outward.dot(position - at);
  }
};

/// One probe for each small cube that holds several points of hair and is outside the skin. Most
/// points of dense hair then need no search of their own.
class ProbeGrid {
 public:
  /// `surface` is anything with a `closest`, such as a ClosestPointQuery.
  template <class Surface>
  ProbeGrid(const Surface& surface, const Geometry& hair)
      : ProbeGrid(hair, [&](const Vec3& position) { return surface.closest(position); }) {}

  /// The probe of the cube nearest `position`. Its height may be unknown.
  [[nodiscard]] const Probe& near(const Vec3& position) const {
    return probes_[probe_of_cube_[cube_at(position)]];
  }

 private:
  ProbeGrid(const Geometry& hair, const std::function<SurfacePoint(const Vec3&)>& closest);

  [[nodiscard]] int cube_at(const Vec3& position) const {
    int cube = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = (position[axis] - corner_[axis]) * inverse_side_;
      cube = cube * counts_[axis] +
             static_cast<int>(std::max(0.0, std::min(along, counts_[axis] - 1.0)));
    }
    return cube;
  }

  Vec3 corner_;
  double inverse_side_ = 0;
  Eigen::Array3i counts_;
  std::vector<int> probe_of_cube_;
  std::vector<Probe> probes_;  // The first has an unknown height, for cubes with no probe.
};

}  // namespace sinew
