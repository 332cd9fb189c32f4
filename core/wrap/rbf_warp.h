#pragma once

#include <stop_token>

#include "core/wrap/surface_samples.h"

namespace sinew {

/// Points of the source, and where each must go.
struct PointPairs {
  Positions from;
  Positions to;

  void append(const PointPairs& more) {
    from.conservativeResize(3, from.cols() + more.from.cols());
    to.conservativeResize(3, from.cols());
    from.rightCols(more.from.cols()) = more.from;
    to.rightCols(more.to.cols()) = more.to;
  }
};

/// A smooth deformation of space: an affine map plus Gaussian radial basis functions (RBFs).
class RbfWarp {
 public:
  /// Non-rigid ICP of `source` onto `target`, from stiff to soft. Both are about unit size and
  /// roughly aligned, and `target` may cover more. Samples pair up by position and by normal, in
  /// both directions, so that an ear finds an ear. Neither set may be empty.
  static RbfWarp fit(const SurfaceSamples& source, const SurfaceSamples& target,
                     const PointPairs& landmarks = {}, const std::stop_token& stop = {});

  [[nodiscard]] Positions apply(const Positions& positions) const;

 private:
  [[nodiscard]] Eigen::MatrixXf basis(const Positions& positions) const;

  Positions centres_;
  Eigen::MatrixX3f coefficients_;  // Of the displacement: 1, x, y, z, then one row per RBF.
};

}  // namespace sinew
