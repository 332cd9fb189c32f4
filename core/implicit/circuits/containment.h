#pragma once

#include <vector>

#include "core/spatial/closest_point.h"

namespace sinew::implicit {

struct CurvePoint {
  Vec3 position;
  double along = 0;  ///< The share of the whole curve that comes before it.
  double multiplier = 1;
  double depth = 0;  ///< Below the surface, once it is contained.
};

using Polyline = std::vector<CurvePoint>;

/// The pieces of a curve that can be kept inside a closed surface. Points are pushed to `margin`
/// below it, and what would still cross it, or be torn long, is cut out. A segment stays only if
/// the depths of its ends add up to more than its length, which proves that it is inside.
[[nodiscard]] std::vector<Polyline> contain(const Polyline& curve, const ClosestPointQuery& body,
                                            double margin);

}  // namespace sinew::implicit
