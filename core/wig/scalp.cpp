#include "core/wig/scalp.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"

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

Vec3 ScalpPose::carry(const Anchor& anchor) const {
  Vec3 position = Vec3::Zero();
  for (int k = 0; k < 3; ++k) {
    const int v = anchor.vertices[k];
    position += anchor.weights[k] *
                (vertices.col(v) + overall.scale * (matrix_at(rotations, v) * anchor.offset));
  }
  return position;
}

Scalp::Scalp(const Geometry& rest)
    : rest_(rest),
      clean_(clean(rest)),
      surface_(clean_.mesh),
      areas_(vertex_areas(clean_.mesh)),
      size_(0.55 * std::sqrt(areas_.sum())),
      conformer_(clean_.mesh, size_),
      covariance_(mean_gradients(clean_.mesh, areas_)),
      rotation_smoother_(clean_.mesh, 0.2 * size_) {}

Anchor Scalp::anchor(const Vec3& position) const {
  const SurfacePoint nearest = surface_.closest(position);
  return {clean_.mesh.triangles.col(nearest.triangle), nearest.weights,
          position - nearest.position};
}

Geometry Scalp::conform(const Geometry& posed, const Head& target) const {
  require_same_topology(rest_, posed);
  const Positions vertices = conformer_.evaluate(clean_.gather(posed), target.skin());
  Positions positions = posed.positions();
  for (int point = 0; point < positions.cols(); ++point) {
    const int vertex = clean_.vertex_of_point[point];
    if (vertex >= 0) positions.col(point) = vertices.col(vertex);
  }
  Geometry result = deformed(rest_, positions);
  result.axes = target.axes();
  return result;
}

ScalpPose Scalp::pose(const Geometry& posed) const {
  require_same_topology(rest_, posed);
  ScalpPose result{.axes = posed.axes, .vertices = clean_.gather(posed)};
  if (bounds(result.vertices).diagonal().isZero(0)) {
    throw InputError(
        fmt::format("{}: the posed scalp is a single point. Move the knots apart.", posed.source));
  }
  result.overall = fit_similarity(clean_.mesh.vertices, result.vertices, areas_);
  MatrixField gradients;
  covariance_.apply(padded(result.vertices.colwise() - result.vertices.col(0)), gradients);
  rotation_smoother_.smooth(gradients);
  result.rotations = constant_field(result.overall.rotation, clean_.mesh.vertex_count());
  fit_rotations(gradients, result.rotations);
  return result;
}

std::size_t Scalp::byte_size() const {
  return 2 * surface_.byte_size() + conformer_.byte_size() + covariance_.byte_size() +
         rotation_smoother_.byte_size();
}

}  // namespace sinew
