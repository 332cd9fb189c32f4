#pragma once

#include <functional>

#include "core/base/similarity.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// Evenly spread points on a surface, each standing for a patch of it. Fits work on these, so that
/// a mesh's connectivity and vertex order do not matter.
struct SurfaceSamples {
  Positions points;
  Positions normals;
  Eigen::VectorXd weights;  ///< The area of each patch, unless the caller rescales them.

  [[nodiscard]] int size() const { return static_cast<int>(points.cols()); }
  /// The samples that `keep(index)` accepts.
  [[nodiscard]] SurfaceSamples where(const std::function<bool(int)>& keep) const;
};

/// Samples the part of `surface` inside `region`, about `spacing` apart. The two faces of a thin
/// part, such as an ear, get samples of their own. `region`, `spacing` and the result are all in
/// the space that `frame` takes into the scene.
[[nodiscard]] SurfaceSamples sample_surface(const ClosestPointQuery& surface,
                                            const Similarity& frame,
                                            const Eigen::AlignedBox3d& region, double spacing);

}  // namespace sinew
