#pragma once

#include <algorithm>

#include "core/geometry/geometry.h"

namespace sinew {

/// All that is within `radius` of a segment. It fits a muscle or a bone far better than a box does.
struct Capsule {
  /// The capsule along the longest extent of `points`, of which there is at least one.
  static Capsule around(const Positions& points);

  /// The signed distance, negative inside.
  [[nodiscard]] double distance(const Vec3& position) const {
    const Vec3 offset = position - start;
    return (offset - std::clamp(offset.dot(axis), 0.0, length) * axis).norm() - radius;
  }

  Vec3 start = Vec3::Zero();
  Vec3 axis = Vec3::Zero();  ///< Unit, unless the points coincide.
  double length = 0;
  double radius = 0;
};

}  // namespace sinew
