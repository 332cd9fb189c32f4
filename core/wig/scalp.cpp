#include "core/wig/scalp.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"

namespace sinew {
namespace {

/// The scalp's size over the square root of its area. It makes the size about a wig's width.
constexpr double kScalpSizePerRootArea = 0.55;
/// The distance over which local rotations are smoothed, as a share of the scalp's size.
constexpr double kScalpRotationRadius = 0.2;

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
      size_(kScalpSizePerRootArea * std::sqrt(areas_.sum())),
      conformer_(clean_.mesh, size_),
      rotations_(clean_.mesh, kScalpRotationRadius * size_) {}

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
  result.axes = posed.axes;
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
  result.rotations = rotations_.evaluate(result.vertices, result.overall.rotation);
  return result;
}

Geometry with_patch(const Geometry& scalp, const Geometry& patch) {
  Geometry whole = scalp;
  whole.attributes.clear();
  Positions positions(3, scalp.point_count() + patch.point_count());
  positions << scalp.positions(), patch.positions();
  whole.set_positions(positions);
  for (int face = 0; face < patch.element_count(); ++face) {
    for (const int point : patch.element(face))
      whole.corners.push_back(scalp.point_count() + point);
    whole.offsets.push_back(static_cast<std::int32_t>(whole.corners.size()));
  }
  return whole;
}

std::size_t Scalp::byte_size() const {
  return 2 * surface_.byte_size() + conformer_.byte_size() + rotations_.byte_size();
}

}  // namespace sinew
