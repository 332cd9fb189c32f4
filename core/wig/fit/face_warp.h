#pragma once

#include <stop_token>

#include "core/wig/head.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

/// The user's `stated` pairs, and then each feature that both faces have and those do not replace.
[[nodiscard]] PointPairs face_pins(const Head& source, const Head& target,
                                   const PointPairs& stated);

/// A smooth map of space that lays one head on another: a biharmonic spline that passes exactly
/// through its pins, and is fitted to the skin between them by non-rigid ICP.
class FaceWarp {
 public:
  /// The part of the skin that is fitted.
  enum class Part { kCranium, kWholeHead };

  /// Its pins are the `face_pins`. On a cranium, most features only give the start.
  FaceWarp(const Head& source, const Head& target, const PointPairs& stated, Part part,
           const std::stop_token& stop = {});

  [[nodiscard]] Positions apply(const Positions& positions) const;

 private:
  /// A row for each position: its negated distance from each centre, and then 1, x, y and z.
  [[nodiscard]] Eigen::MatrixXd terms(const Positions& positions) const;

  // The spline works between these frames, in which both heads are about a unit wide.
  Similarity source_frame_;
  Similarity target_frame_;
  Positions centres_;              // The free ones, and then the pins.
  Eigen::MatrixX3d coefficients_;  // Of the displacement.
};

}  // namespace sinew
