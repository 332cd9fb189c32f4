#include "core/solve/local_rotations.h"

namespace sinew {
namespace {

/// Takes posed vertices to the mean deformation gradient around each vertex.
GradientOperator mean_gradients(const TriangleMesh& mesh, const Eigen::VectorXd& areas) {
  std::vector<Entry<Vec3>> entries;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 normal = mesh.vector_area(t).normalized();
    for (int k = 0; k < 3; ++k) {
      const Vec3 opposite = mesh.corner(t, (k + 2) % 3) - mesh.corner(t, (k + 1) % 3);
      for (const int vertex : mesh.triangles.col(t)) {
        if (areas[vertex] == 0) continue;
        entries.push_back(
            {vertex, mesh.triangles(k, t), normal.cross(opposite) / (6 * areas[vertex])});
      }
    }
  }
  return {mesh.vertex_count(), entries};
}

}  // namespace

LocalRotations::LocalRotations(const TriangleMesh& rest, double radius)
    : gradients_(mean_gradients(rest, vertex_areas(rest))), smoother_(rest, radius) {}

MatrixField LocalRotations::evaluate(const Positions& posed, const Mat3& fallback) const {
  MatrixField gradients;
  gradients_.apply(padded(posed.colwise() - posed.col(0)), gradients);
  smoother_.smooth(gradients);
  MatrixField rotations = constant_field(fallback, static_cast<int>(posed.cols()));
  fit_rotations(gradients, rotations);
  return rotations;
}

}  // namespace sinew
