#include "core/wrap/conform.h"

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {

Conformer::Conformer(const TriangleMesh& rest, double size)
    : rest_(rest),
      size_per_edge_(size / mean_edge_length(rest)),
      broad_(rest, 0.12 * size),
      fine_(rest, 0.04 * size) {}

Positions Conformer::evaluate(const Positions& posed, const ClosestPointQuery& target) const {
  TriangleMesh mesh{posed, rest_.triangles};
  const double reach = 0.15 * size_per_edge_ * mean_edge_length(mesh);
  const Positions normals = vertex_normals(mesh);
  VectorField moves(4, mesh.vertex_count());  // Each weighted, and then its weight.
  for (const LaplacianSmoother* smoother : {&broad_, &broad_, &fine_}) {
    parallel_for(mesh.vertex_count(), 128, [&](int v) {
      const SurfacePoint nearest = target.closest(mesh.vertices.col(v));
      const double facing = target.smooth_normal(nearest).dot(normals.col(v));
      const double trust = nearest.on_border ? 0
                                             : fade_out((0.9 - facing) / 0.6) /
                                                   (1 + square(nearest.distance / reach));
      moves.col(v) << trust * (nearest.position - mesh.vertices.col(v)), trust;
    });
    // The second pass rounds off the point that one leaves at each sample.
    smoother->smooth(moves);
    smoother->smooth(moves);
    for (int v = 0; v < mesh.vertex_count(); ++v) {
      mesh.vertices.col(v) += moves.col(v).head<3>() / std::max(moves(3, v), 0.05);
    }
  }
  return mesh.vertices;
}

}  // namespace sinew
