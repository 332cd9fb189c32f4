#pragma once

#include "core/spatial/nearest_points.h"
#include "core/wrap/surface_samples.h"

namespace sinew {

/// Where each vertex of a mesh is drawn to, and how hard.
struct Correspondences {
  Positions moves;
  Eigen::VectorXd weights;  ///< Per unit of area: about 1 for a good match, and 0 for none.
};

/// Matches a mesh that is already near a surface to it. A pair counts for less as it grows long or
/// its normals part, and for nothing if it lies well past an open border.
class CorrespondenceFinder {
 public:
  /// `samples` lie on `target`, in the scene. `size` is the RMS radius of the meshes to be matched.
  CorrespondenceFinder(ClosestPointQuery target, SurfaceSamples samples, double size);

  /// Draws each vertex to the nearest place on the target that faces its way.
  [[nodiscard]] Correspondences onto_target(const TriangleMesh& mesh) const;

  /// Also lets the target's samples draw the mesh, into bumps and hollows that it would bridge.
  [[nodiscard]] Correspondences both_ways(const TriangleMesh& mesh) const;

  [[nodiscard]] double size() const { return size_; }

 private:
  using Features = NearestPoints<6>;
  [[nodiscard]] Features::Point feature(const Vec3& position, const Vec3& normal) const;
  [[nodiscard]] Features index_samples() const;
  [[nodiscard]] double reach(const Positions& moves) const;

  ClosestPointQuery target_;
  SurfaceSamples samples_;
  double size_;
  Features features_;
};

}  // namespace sinew
