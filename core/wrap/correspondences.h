#pragma once

#include "core/spatial/nearest_points.h"
#include "core/wrap/surface_samples.h"

namespace sinew {

/// Each vertex's displacement to its corresponding point, and the weight of that pair.
struct Correspondences {
  Positions moves;
  Eigen::VectorXd weights;  ///< Per unit of area: about 1 for a good match, and 0 for none.
};

/// The matching step of ICP, for a mesh that is already near a surface. A pair weighs less as it
/// grows long or its normals diverge, and nothing if it lies well past an open border.
class CorrespondenceFinder {
 public:
  /// `samples` lie on `target`, in the scene. `size` is the RMS radius of the meshes to be matched.
  CorrespondenceFinder(ClosestPointQuery target, SurfaceSamples samples, double size);

  /// Pairs each vertex with the closest point of the target that has a compatible normal.
  /// `scales` has a factor on the size for each vertex.
  [[nodiscard]] Correspondences onto_target(const TriangleMesh& mesh,
                                            const Eigen::VectorXd& scales) const;

  /// Also pairs the target's samples with the mesh, which would else bridge bumps and hollows.
  [[nodiscard]] Correspondences both_ways(const TriangleMesh& mesh,
                                          const Eigen::VectorXd& scales) const;

  [[nodiscard]] double size() const { return size_; }

 private:
  using Features = NearestPoints<6>;
  [[nodiscard]] Features::Point feature(const Vec3& position, const Vec3& normal) const;
  [[nodiscard]] Features index_samples() const;
  [[nodiscard]] double reach(const Positions& moves, const Eigen::VectorXd& scales) const;

  ClosestPointQuery target_;
  SurfaceSamples samples_;
  double size_;
  Features features_;
};

}  // namespace sinew
