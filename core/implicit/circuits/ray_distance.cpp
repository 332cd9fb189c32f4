#include "core/implicit/circuits/ray_distance.h"

#include <algorithm>
#include <span>

#include "core/base/parallel.h"
#include "core/base/ranges.h"
#include "core/geometry/errors.h"
#include "core/geometry/point_values.h"
#include "core/implicit/circuits/surface_blur.h"
#include "core/implicit/volume/solid_mesh.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/ray_caster.h"

namespace sinew::implicit {
namespace {

/// The value that `share` of the weight lies at or below.
double weighted_percentile(const Eigen::VectorXd& values, const Eigen::VectorXd& weights,
                           double share) {
  std::vector<std::pair<double, double>> pairs(values.size());
  for (int k = 0; k < values.size(); ++k) pairs[k] = {values[k], weights[k]};
  double rest = share * weights.sum();
  std::span left(pairs);
  while (left.size() > 1) {
    const std::span lower = left.first(left.size() / 2);
    std::ranges::nth_element(left, lower.end(), {}, &std::pair<double, double>::first);
    double below = 0;
    for (const auto& [value, weight] : lower) below += weight;
    left = below >= rest ? lower : left.subspan(lower.size());
    if (below < rest) rest -= below;
  }
  return left.front().first;
}

/// What the rays need to know of a mesh, from one pass over it.
struct VertexMeasures {
  explicit VertexMeasures(const TriangleMesh& mesh)
      : sums(Eigen::Matrix4Xd::Zero(4, mesh.vertex_count())) {
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      const std::array<Vec3, 3> edges = {mesh.corner(t, 1) - mesh.corner(t, 0),
                                         mesh.corner(t, 2) - mesh.corner(t, 1),
                                         mesh.corner(t, 0) - mesh.corner(t, 2)};
      const Vec3 normal = edges[0].cross(edges[1]);
      const Eigen::Vector4d share(normal.x(), normal.y(), normal.z(), normal.norm() / 6);
      for (int k = 0; k < 3; ++k) {
        sums.col(mesh.triangles(k, t)) += share;
        mean_edge += edges[k].norm();
      }
    }
    mean_edge /= 3.0 * mesh.triangle_count();
  }

  Eigen::Matrix4Xd sums;  ///< A normal of any length, and the area.
  double mean_edge = 0;
};

/// How far each vertex is from the back of the first face against its normal, ignoring the first
/// `lead` of the way. Zero where it meets the front of a face, or nothing.
Eigen::VectorXd far_wall_distances(const TriangleMesh& mesh, const VertexMeasures& measures,
                                   double lead, const std::stop_token& stop) {
  const Eigen::AlignedBox3d box = bounds(mesh.vertices);
  const double reach = 2 * box.diagonal().norm();
  RayCaster ray_caster(box, RayCaster::Index::kQuick);
  ray_caster.add_triangles(mesh);
  ray_caster.commit();
  Eigen::VectorXd distances(mesh.vertex_count());
  parallel_for(mesh.vertex_count(), 1024, [&](int v) {
    throw_if_stopped(stop);
    const Vec3 inward = -Vec3(measures.sums.col(v).head<3>()).normalized();
    const auto hit = ray_caster.trace(mesh.vertices.col(v) + lead * inward, inward, reach);
    distances[v] = hit && hit->normal.dot(inward) > 0 ? hit->distance + lead : 0;
  });
  return distances;
}

double diagonal(const TriangleMesh& mesh) {
  return mesh.vertex_count() == 0 ? 0 : bounds(mesh.vertices).diagonal().norm();
}

/// A point of a scrap, or of no face, takes the vertex that is nearest.
std::vector<int> nearest_vertices(const Geometry& mesh, const CleanMesh& solid) {
  std::vector<int> vertices = solid.vertex_of_point;
  if (std::ranges::count(vertices, -1) == 0) return vertices;
  const ClosestPointQuery surface(solid.mesh);
  for (int point = 0; point < mesh.point_count(); ++point) {
    if (vertices[point] >= 0) continue;
    const SurfacePoint place = surface.closest(mesh.position(point));
    int corner = 0;
    place.weights.maxCoeff(&corner);
    vertices[point] = solid.mesh.triangles(corner, place.triangle);
  }
  return vertices;
}

}  // namespace

Thickness measure_thickness(const TriangleMesh& mesh, double radius, double outliers,
                            const std::stop_token& stop) {
  if (mesh.triangle_count() == 0) return {};
  const VertexMeasures measures(mesh);
  const double lead = 0.05 * measures.mean_edge;
  const Eigen::VectorXd areas = measures.sums.row(3);
  Thickness result{far_wall_distances(mesh, measures, lead, stop)};
  const Eigen::VectorXd weights = (result.raw.array() > 0).select(areas, 0);
  // Long rays run down limbs. Short ones are what protect thin parts, so those stay.
  const double longest = weighted_percentile(result.raw, weights, 1 - outliers);
  result.smooth = blur_over_surface(mesh, measures.mean_edge, result.raw.cwiseMin(longest), weights,
                                    radius, lead);
  result.raw = (weights.array() > 0).select(result.raw, result.smooth);
  result.mean = result.smooth.dot(areas) / areas.sum();
  return result;
}

RayDistance::RayDistance(const Geometry& rest, const RayDistanceOptions& options,
                         const std::stop_token& stop)
    : options_(options) {
  require_in_range(parameters::RayDistance::kBlur, options.blur);
  require_in_range(parameters::RayDistance::kOutliers, options.outliers);
  const TriangleMesh mesh = closed_mesh(rest).mesh;
  rest_diagonal_ = diagonal(mesh);
  rest_thickness_ =
      measure_thickness(mesh, options.blur * rest_diagonal_, options.outliers, stop).mean;
}

Geometry RayDistance::evaluate(Geometry mesh, const std::stop_token& stop) const {
  const CleanMesh solid = closed_mesh(mesh);
  const bool has_rest = rest_thickness_ > 0;
  const Thickness thickness = measure_thickness(
      solid.mesh, options_.blur * (has_rest ? rest_diagonal_ : diagonal(solid.mesh)),
      options_.outliers, stop);
  const double rest_thickness = has_rest ? rest_thickness_ : thickness.mean;
  const double unit =
      options_.per_frame ? thickness.smooth.lpNorm<Eigen::Infinity>() : rest_thickness;
  Eigen::Matrix2Xd values = Eigen::Matrix2Xd::Zero(2, mesh.point_count());
  if (unit > 0 && solid.mesh.triangle_count() > 0) {
    const std::vector<int> vertices = nearest_vertices(mesh, solid);
    values << thickness.raw(vertices).transpose(), thickness.smooth(vertices).transpose() / unit;
  }
  mesh.set_attribute(point_attribute("ray_distance", values.row(0)));
  mesh.set_attribute(point_attribute("ray_multiplier", values.row(1)));
  mesh.set_attribute(constant_attribute("rest_thickness", rest_thickness));
  return mesh;
}

}  // namespace sinew::implicit
