#include "core/wig/fit/shared_mesh.h"

#include <algorithm>
#include <cmath>

#include "core/wig/fit/face_warp.h"

namespace sinew {
namespace {

/// The most that nine in ten edges change, as the logarithm of a ratio: in any morph of one
/// mesh, and in a part that is rigid.
constexpr double kMorphStrain = 1.1;
constexpr double kRigidStrain = 0.01;
/// How far four in five features may be from where the mesh puts them, in widths of the cranium.
constexpr double kSharedFeatureGap = 0.06;
constexpr int kWindingSamples = 100;
/// A body is bent if a vertex is this far from where a rigid move puts it, in widths of the
/// cranium.
constexpr double kLeastBend = 0.05;

/// Of the triangles whose first corner `counts`, beyond the median change of size.
template <class Test>
double edge_strain(const TriangleMesh& mesh, const Positions& moved, const Test& counts) {
  std::vector<double> changes;
  changes.reserve(mesh.triangle_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    const double was = (mesh.vertices.col(triangle[0]) - mesh.vertices.col(triangle[1])).norm();
    const double is = (moved.col(triangle[0]) - moved.col(triangle[1])).norm();
    if (was > 0 && counts(mesh.vertices.col(triangle[0])))
      changes.push_back(std::log(std::max(is / was, 1e-12)));
  }
  const double usual = percentile(changes, 0.5);
  for (double& change : changes) change = std::abs(change - usual);
  return percentile(std::move(changes), 0.9);
}

bool is_inside_out(const Head& source, const Positions& moved, const Head& target) {
  const TriangleMesh skin{moved, source.skin().mesh().triangles};
  double agreement = 0;
  for (int t = 0; t < skin.triangle_count(); t += skin.triangle_count() / kWindingSamples + 1) {
    agreement += skin.vector_area(t).normalized().dot(
        target.skin().smooth_normal(target.skin().closest(skin.centre(t))));
  }
  return agreement < 0;
}

}  // namespace

std::optional<Positions> on_shared_mesh(const Head& source, const Head& target) {
  if (source.mesh().corners != target.mesh().corners ||
      source.mesh().offsets != target.mesh().offsets)
    return std::nullopt;
  Positions moved = source.body_vertices_in(target.mesh());
  const TriangleMesh& skin = source.skin().mesh();
  if (edge_strain(skin, moved, [](const Vec3&) { return true; }) > kMorphStrain ||
      is_inside_out(source, moved, target))
    return std::nullopt;
  if (is_other_pose(source, moved)) return moved;
  const PointPairs pins = face_pins(source, target, {});
  std::vector<double> gaps(pins.from.cols());
  for (int k = 0; k < pins.from.cols(); ++k)
    gaps[k] =
        (place_among(moved, skin, source.skin().closest(pins.from.col(k))) - pins.to.col(k)).norm();
  if (percentile(std::move(gaps), 0.8) > kSharedFeatureGap * target.width()) return std::nullopt;
  return moved;
}

bool keeps_cranium(const Head& source, const Positions& moved) {
  return edge_strain(source.skin().mesh(), moved, [&](const Vec3& place) {
           const Vec3 offset = place - source.centre();
           return offset.norm() < source.width() &&
                  offset.dot(source.axes().up) > source.width() / 4;
         }) < kRigidStrain;
}

bool is_other_pose(const Head& source, const Positions& moved) {
  const Positions& rest = source.skin().mesh().vertices;
  const Positions posed = moved.leftCols(rest.cols());
  const Similarity rigid = fit_similarity(rest, posed);
  return (rigid.apply(rest) - posed).colwise().norm().maxCoeff() >
             kLeastBend * rigid.scale * source.width() &&
         keeps_cranium(source, moved);
}

}  // namespace sinew
