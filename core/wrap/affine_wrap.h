#pragma once

#include <Eigen/Geometry>

#include <memory>
#include <stop_token>

#include "core/spatial/closest_point.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

struct AffineFit {
  Eigen::Affine3d map = Eigen::Affine3d::Identity();  ///< From the source to the target.
  /// The largest factor by which the map stretches or squashes its start, once sizes are matched.
  double strain = 1;
  bool is_clamped = false;    ///< The strain was held at its most, or the map would collapse.
  bool is_ambiguous = false;  ///< A search found another orientation that fits about as well.
  double distance = 0;        ///< The mean gap where the surfaces overlap, in the target's units.
};

struct AffineSearch {
  Axes target_axes;
  /// In the scene. If there are any, they give the start and are soft constraints on the map.
  PointPairs landmarks;
  /// Resists uneven stretch where the shapes differ, to make a start for a finer fit.
  bool keeps_proportions = false;
  /// In the scene: places that were found to correspond, and may not. They give the first start,
  /// which ends the search if it settles with each pair within `hint_reach`.
  PointPairs hints;
  double hint_reach = 0;
};

/// Registers one surface to another by affine ICP, with no given correspondences. Closest points
/// are paired both ways, so shrinking gains nothing. Immutable, cheap to copy, and safe to use from
/// many threads; the same bits at any thread count.
/// Luo, Crow, de Goes and Scheepers, "Metaball Madness".
class AffineWrap {
 public:
  /// `source` must have some area.
  explicit AffineWrap(const TriangleMesh& source, const Axes& axes = {});

  /// Improves `start` alone, so that the result moves smoothly as `start` and the target do. It
  /// first matches centroid and size, and keeps any rotation that the shapes leave open.
  [[nodiscard]] AffineFit refine(const ClosestPointQuery& target, const Eigen::Affine3d& start,
                                 const std::stop_token& stop = {}) const;

  /// Tries many starts, and prefers the one that takes the source's axes to the target's. Either
  /// surface may have parts that the other lacks.
  [[nodiscard]] AffineFit search(const ClosestPointQuery& target, const AffineSearch& options = {},
                                 const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace sinew
