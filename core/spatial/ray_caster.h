#pragma once

#include <memory>
#include <optional>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

struct RayHit {
  int object = 0;     ///< In the order that objects were added.
  int primitive = 0;  ///< The triangle, or the segment of a tube.
  double distance = 0;
  Eigen::Vector2d uv;  ///< Weights of a triangle's second and third corners; u runs along a tube.
  Vec3 normal;         ///< A triangle's own, or else the tangent of a tube. Not of unit length.
};

/// Casts rays at triangles and tubes, with Embree. Add the objects, commit, then trace from any
/// number of threads.
class RayCaster {
 public:
  /// With about one ray for each vertex, most time goes on the index, and a rough one is quicker.
  enum class Index { kThorough, kQuick };

  /// `region` holds what will be added; floats are spent inside it.
  explicit RayCaster(const Eigen::AlignedBox3d& region, Index index = Index::kThorough);

  void add_triangles(const TriangleMesh& mesh);
  /// A tube of `radius` along each curve. Its segments are numbered by their first corner.
  void add_tubes(const Geometry& curves, double radius);
  void commit();

  /// The first hit within `reach`, along the unit vector `direction`.
  [[nodiscard]] std::optional<RayHit> trace(const Vec3& from, const Vec3& direction,
                                            double reach) const;
  [[nodiscard]] bool is_blocked(const Vec3& from, const Vec3& direction, double reach) const;

 private:
  struct Scene;
  std::shared_ptr<Scene> scene_;
};

}  // namespace sinew
