#pragma once

#include <array>
#include <vector>

#include "core/wrap/character/limb_pairs.h"

namespace sinew {

/// The rings of a body from one fork to the next: a trunk, a limb or a digit.
struct Segment {
  int parent = -1;  ///< An earlier segment. The first is the head and neck.
  double start = 0;
  double length = 0;
  std::vector<Ring> rings;        ///< Evenly spaced, with half a space at each end.
  std::optional<Mat3> hand_turn;  ///< Of a limb that ends in paired digits.
  bool is_leaf = false;

  [[nodiscard]] Ring ring_at(double along) const;
  [[nodiscard]] Vec3 tangent_at(double along) const;
};

/// Two bodies' curve skeletons have the same segments, so a place on one has a place on the other.
struct CurveSkeleton {
  std::vector<Segment> segments;
  // Of each vertex of the proxy:
  std::vector<int> segment_of;
  Eigen::VectorXd along;       ///< From 0 to 1. Where it is 1, as on a palm, there are no rings.
  Eigen::VectorXd girths;      ///< The radius of the body there.
  std::vector<bool> is_spare;  ///< On a limb or a digit that the other body lacks.
  std::vector<bool> is_in_mitten;  ///< On digits that are all one lump on the other body.
};

/// Of the source, and of the target. There must be a pair.
[[nodiscard]] std::array<CurveSkeleton, 2> curve_skeletons(const LimbTree& source,
                                                           const LimbTree& target,
                                                           const std::vector<LimbPair>& pairs);

}  // namespace sinew
