#pragma once

#include "core/tail/obstacle.h"
#include "core/tail/tail.h"
#include "tests/support/tails.h"

namespace sinew::tail::tail_tests {

using std::numbers::pi;

inline const Obstacle& flat_ground() {
  static const Obstacle ground(Vec3::Zero(), Vec3::UnitY());
  return ground;
}

/// Its middle column of points is its shaft.
inline Tail light_tail(const Layout& layout = {}) {
  const Geometry feather = test::odd_feather(2);
  return {&feather, layout};
}

inline PosedTail posed(const Tail& tail, const Controls& controls,
                       const Surroundings& surroundings = {}, double seconds = 0) {
  Report report;
  return tail.pose([&](double) { return controls; }, seconds, surroundings, report);
}

inline Vec3 tip(const PosedTail& tail, int id) {
  return tail.joints.position(tail.joints.element(id).back());
}

/// From the fan's middle, in a tail that lies flat, in rising order.
inline std::vector<double> tip_angles(const PosedTail& tail) {
  std::vector<double> angles(tail.joints.element_count());
  for (int id = 0; id < std::ssize(angles); ++id)
    angles[id] = std::atan2(-tip(tail, id).x(), -tip(tail, id).z()) * 180 / pi;
  std::ranges::sort(angles);
  return angles;
}

}  // namespace sinew::tail::tail_tests
