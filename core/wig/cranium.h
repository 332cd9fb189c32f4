#pragma once

#include <vector>

#include "core/base/similarity.h"
#include "core/spatial/closest_point.h"

namespace sinew {

class Head;

/// A candidate skull: a largest inscribed sphere under skin that faces up. Unlike the topmost
/// point, it is not misled by horns, ears or raised arms.
struct Cranium {
  Vec3 centre;
  double width = 0;

  /// Takes a head of unit width at the origin, Y up and facing +Z, to this place.
  [[nodiscard]] Similarity frame(const Axes& axes) const {
    return {axes.rotation(), width, centre};
  }
};

/// The few candidate skulls of a skin that stands along `axes`, highest first. Never
/// empty.
[[nodiscard]] std::vector<Cranium> find_crania(const ClosestPointQuery& skin, const Axes& axes);

/// The candidate skull that `positions` lie on, or else the highest.
[[nodiscard]] Cranium cranium_under(const Head& head, const Axes& axes, const Positions& positions);

/// The highest point of the skin within `radius` of `centre`, or else the point nearest over it.
/// Only the middle from side to side counts, which leaves out horns and ears.
[[nodiscard]] Vec3 highest_point(const Head& head, const Axes& axes, const Vec3& centre,
                                 double radius);

/// What a wig's size and seat are measured against.
struct Crown {
  Vec3 top;  ///< The highest point over the cranium.
  /// The side-to-side extent of the slab under `top` that is 0.4 times as deep as it is wide.
  double width = 0;
};
[[nodiscard]] Crown measure_crown(const Head& head, const Axes& axes, const Cranium& cranium);

}  // namespace sinew
