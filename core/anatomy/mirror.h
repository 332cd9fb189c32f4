#pragma once

#include <functional>

#include "core/anatomy/medial_tree.h"

namespace sinew {

/// A plane of mirror symmetry that stands about upright, where Y is up.
struct Mirror {
  Vec3 point = Vec3::Zero();
  double yaw = 0;       ///< Radians about Y, from a normal along X.
  double roll = 0;      ///< Radians by which the normal rises.
  double mismatch = 0;  ///< From 0 for perfect symmetry to 1 for none.

  /// Of a body: whether it is in no pose, and holds nothing large.
  [[nodiscard]] bool is_plain() const { return mismatch < 0.1; }
  [[nodiscard]] Vec3 normal() const {
    return {std::cos(roll) * std::cos(yaw), std::sin(roll), -std::cos(roll) * std::sin(yaw)};
  }
  [[nodiscard]] double side(const Vec3& position) const { return normal().dot(position - point); }
  [[nodiscard]] Positions reflect(const Positions& positions) const {
    const Vec3 across = normal();
    return positions - 2 * across * (across.transpose() * (positions.colwise() - point));
  }
};

/// The local minima of `mismatch` among planes that pass near `ball`, best first. The search also
/// starts from the best of `guesses`.
[[nodiscard]] std::vector<Mirror> find_mirrors(const Ball& ball,
                                               const std::function<double(const Mirror&)>& mismatch,
                                               std::vector<Mirror> guesses = {});

/// The plane between the left and right of a whole body.
[[nodiscard]] Mirror body_mirror(const Solid& solid, const MedialTree& tree);

}  // namespace sinew
