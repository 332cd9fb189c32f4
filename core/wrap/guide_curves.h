#pragma once

#include <vector>

#include "core/spatial/closest_point.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

/// Curves on a source mesh, each with the curve on the target that it must go to.
class GuideCurves {
 public:
  GuideCurves() = default;
  /// They pair by their "object" or "group" if both sets have the same names, and else in order.
  /// Throws InputError unless each has a partner, some length, and both are loops or neither.
  GuideCurves(const Geometry& on_source, const Geometry& on_target);

  /// Points all along them. Those of one column need not correspond.
  [[nodiscard]] PointPairs traces() const;
  /// Their middles, which correspond whichever way each was drawn.
  [[nodiscard]] PointPairs centres() const;
  /// Corresponding points on the two meshes, about one for each edge of the source. `alignment`
  /// roughly takes the source to the target, and settles each curve's direction and a loop's start.
  [[nodiscard]] PointPairs point_pairs(const ClosestPointQuery& source,
                                       const ClosestPointQuery& target,
                                       const Eigen::Affine3d& alignment) const;

 private:
  struct Pair {
    PointPairs samples;  ///< Evenly spaced. A loop's first is not repeated.
    bool is_loop;
  };
  std::vector<Pair> pairs_;
};

}  // namespace sinew
