#pragma once

#include <memory>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// The place on a surface that is nearest some position.
struct SurfacePoint {
  int triangle = 0;
  Vec3 weights;  ///< Barycentric, and exactly zero for a corner that plays no part.
  Vec3 position;
  Vec3 outward;         ///< The unit direction in which `distance` grows fastest.
  double distance = 0;  ///< Negative inside. Past an open border, everything is outside.
  bool on_border = false;
};

/// Answers closest-point and inside-or-outside queries on an outward-wound mesh, open or closed.
/// The sign comes from angle-weighted pseudonormals, so a self-intersection misleads it only
/// nearby. Immutable, cheap to copy, and safe to query from many threads.
class ClosestPointQuery {
 public:
  /// `mesh` must have some area.
  explicit ClosestPointQuery(TriangleMesh mesh);

  [[nodiscard]] SurfacePoint closest(const Vec3& position) const;

  /// The unit normal there, blended from those of the vertices.
  [[nodiscard]] Vec3 smooth_normal(const SurfacePoint& point) const;

  [[nodiscard]] const TriangleMesh& mesh() const;
  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace sinew
