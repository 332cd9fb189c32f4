#pragma once

#include <vector>

#include "core/geometry/report.h"
#include "core/wrap/affine_wrap.h"
#include "core/wrap/mesh_wrap.h"

namespace sinew {

/// What a wrap did, in the target's space. Nothing is owned.
struct WrapOutcome {
  const AffineFit& fit;
  const TriangleMesh& aligned;  ///< The source's skin, after the affine map alone.
  const std::vector<int>& face_of_triangle;
  const Eigen::VectorXd& freedom;   ///< 0 for a masked vertex.
  const Positions& wrapped;         ///< Where the skin's vertices ended.
  const PointPairs& landmarks;      ///< From where they ended to where they should have.
  const ClosestPointQuery& target;  ///< Without its masked faces.
  double diagonal;                  ///< Of the whole target.
};

/// The figures that tell a good wrap from a bad one. Lengths are shares of the diagonal.
[[nodiscard]] std::vector<Figure> wrap_figures(const WrapOutcome& outcome,
                                               const WrapOptions& options);

}  // namespace sinew
