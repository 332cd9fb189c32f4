#include "core/implicit/ray_distance.h"

#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"
#include "core/geometry/point_values.h"
#include "core/geometry/ranges.h"
#include "core/geometry/surface.h"
#include "core/geometry/tracer.h"
#include "core/implicit/solid_mesh.h"
#include "core/implicit/surface_blur.h"

namespace sinew::implicit {
namespace {

/// The value that `share` of the weight lies at or below.
double weighted_percentile(const Eigen::VectorXd& values, const Eigen::VectorXd& weights,
                           double share) {
  std::vector<std::pair<double, double>> pairs(values.size());
  for (int k = 0; k < values.size(); ++k) pairs[k] = {values[k], weights[k]};
  std::ranges::sort(pairs);
  double rest = share * weights.sum();
  for (const auto& [value, weight] : pairs) {
    rest -= weight;
    if (rest <= 0) return value;
  }
  return pairs.back().first;
}

double diagonal(const TriangleMesh& mesh) {
  return mesh.vertex_count() == 0 ? 0 : bounds(mesh.vertices).diagonal().norm();
}

/// A point of a scrap, or of no face, takes the vertex that is nearest.
std::vector<int> nearest_vertices(const Geometry& mesh, const CleanMesh& solid) {
  std::vector<int> vertices = solid.vertex_of_point;
  if (std::ranges::count(vertices, -1) == 0) return vertices;
  const Surface surface(solid.mesh);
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
  Tracer tracer(bounds(mesh.vertices));
  tracer.add_triangles(mesh);
  tracer.commit();
  const Positions normals = vertex_normals(mesh);
  const double lead = 0.05 * mean_edge_length(mesh);
  const double reach = 2 * diagonal(mesh);
  const Eigen::VectorXd areas = vertex_areas(mesh);
  Eigen::VectorXd weights = areas;
  Thickness result{Eigen::VectorXd::Zero(mesh.vertex_count())};
  parallel_for(mesh.vertex_count(), 1024, [&](int v) {
    throw_if_stopped(stop);
    const Vec3 inward = -normals.col(v);
    const auto hit = tracer.trace(mesh.vertices.col(v) + lead * inward, inward, reach);
    if (hit && hit->normal.dot(inward) > 0) {
      result.raw[v] = hit->distance + lead;
    } else {
      weights[v] = 0;
    }
  });
  // Long rays run down limbs. Short ones are what protect thin parts, so those stay.
  const double longest = weighted_percentile(result.raw, weights, 1 - outliers);
  result.smooth = blur_over_surface(mesh, result.raw.cwiseMin(longest), weights, radius, lead);
  result.raw = (weights.array() > 0).select(result.raw, result.smooth);
  result.mean = result.smooth.dot(areas) / areas.sum();
  return result;
}

RayDistance::RayDistance(const Geometry& rest, const RayDistanceOptions& options,
                         const std::stop_token& stop)
    : options_(options) {
  require_in_range("blur", options.blur, 0, 1);
  require_in_range("outliers", options.outliers, 0, 0.5);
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
