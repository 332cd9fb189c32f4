#pragma once

#include "core/solve/gradient_operator.h"
#include "core/solve/laplacian.h"

namespace sinew {

/// How each part of a surface has turned in a pose. The rotations are smooth, since those of single
/// faces would ruffle whatever rides on them.
class LocalRotations {
 public:
  /// Each rotation is the best over about `radius` around its vertex.
  LocalRotations(const TriangleMesh& rest, double radius);

  /// One per vertex. Where the pose has collapsed, it is `fallback`.
  [[nodiscard]] MatrixField evaluate(const Positions& posed, const Mat3& fallback) const;

  [[nodiscard]] std::size_t byte_size() const {
    return gradients_.byte_size() + smoother_.byte_size();
  }

 private:
  GradientOperator gradients_;
  LaplacianSmoother smoother_;
};

}  // namespace sinew
