#include "core/tail/obstacle.h"

#include "core/geometry/errors.h"
#include "core/mesh/hole_filling.h"

namespace sinew::tail {

Obstacle::Obstacle(const Vec3& point, const Vec3& normal)
    : point_(point), normal_(normal.normalized()) {
  if (!point.allFinite() || !(normal_.norm() > 0.5))
    throw InputError("The ground needs a finite point, and a normal with some length.");
}

Obstacle::Obstacle(const Geometry& mesh, const Vec3& free) {
  TriangleMesh triangles = fill_holes(clean(mesh)).mesh;
  const auto [piece_of, piece_count] = vertex_pieces(triangles);
  std::vector<double> facing(piece_count);
  for (int t = 0; t < triangles.triangle_count(); ++t) {
    const Vec3 area = triangles.vector_area(t);
    // A closed piece's areas cancel, and it keeps its outward winding.
    facing[piece_of[triangles.triangles(0, t)]] += area.dot(free) + 1e-6 * area.norm();
  }
  for (auto triangle : triangles.triangles.colwise()) {
    if (facing[piece_of[triangle[0]]] < 0) std::swap(triangle[1], triangle[2]);
  }
  surface_.emplace(std::move(triangles));
}

Obstacle::Contact Obstacle::contact(const Vec3& position) const {
  if (!surface_) return {(position - point_).dot(normal_), normal_};
  const SurfacePoint nearest = surface_->closest(position);
  return {nearest.distance, nearest.on_border ? nearest.outward : surface_->smooth_normal(nearest)};
}

}  // namespace sinew::tail
