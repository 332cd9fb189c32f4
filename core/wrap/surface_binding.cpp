#include "core/wrap/surface_binding.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/mesh/fitted_attributes.h"

namespace sinew {
namespace {

// Of the part's diagonal. How a smaller offset turns cannot be seen.
constexpr double kNegligibleOffset = 1e-4;

/// Those that touch the box of the triangles under `places`, once it has grown by `margin`.
std::vector<int> triangles_around(const TriangleMesh& mesh, const std::vector<SurfacePoint>& places,
                                  double margin) {
  Eigen::AlignedBox3d box;
  for (const SurfacePoint& place : places)
    for (int k = 0; k < 3; ++k) box.extend(mesh.corner(place.triangle, k));
  box = Eigen::AlignedBox3d(box.min() - Vec3::Constant(margin), box.max() + Vec3::Constant(margin));
  std::vector<int> triangles;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (box.contains(mesh.corner(t, 0)) || box.contains(mesh.corner(t, 1)) ||
        box.contains(mesh.corner(t, 2))) {
      triangles.push_back(t);
    }
  }
  return triangles;
}

double total_area(const Positions& vertices, const Eigen::Matrix3Xi& triangles) {
  double twice = 0;
  for (const auto triangle : triangles.colwise()) {
    const Vec3 apex = vertices.col(triangle[0]);
    twice += (vertices.col(triangle[1]) - apex).cross(vertices.col(triangle[2]) - apex).norm();
  }
  return twice / 2;
}

}  // namespace

SurfaceBinding::SurfaceBinding(const Geometry& geometry, const Geometry& surface)
    : geometry_(geometry), surface_(surface) {
  const CleanMesh whole = clean(surface);
  const int count = geometry.point_count();
  if (count == 0) return;
  const ClosestPointQuery rest(whole.mesh);
  std::vector<SurfacePoint> places(count);
  std::vector<double> heights(count);
  parallel_for(count, 512, [&](int point) {
    places[point] = rest.closest(geometry.position(point));
    heights[point] = std::abs(places[point].distance);
  });
  // The higher the geometry stands, the more a wrinkle under it would shake it.
  const double radius = percentile(heights, 0.9) / 2;

  const std::vector<int> triangles = triangles_around(whole.mesh, places, 4 * radius);
  part_ = submesh(whole.mesh, triangles);
  area_ = total_area(part_.vertices, part_.triangles);
  surface_points_.resize(part_.vertex_count());
  std::vector<int> point_of_vertex(whole.mesh.vertex_count());
  for (int point = surface.point_count() - 1; point >= 0; --point)
    if (whole.vertex_of_point[point] >= 0) point_of_vertex[whole.vertex_of_point[point]] = point;
  std::vector<int> triangle_in_part(whole.mesh.triangle_count());
  for (int t = 0; t < part_.triangle_count(); ++t) {
    triangle_in_part[triangles[t]] = t;
    for (int k = 0; k < 3; ++k)
      surface_points_[part_.triangles(k, t)] =
          point_of_vertex[whole.mesh.triangles(k, triangles[t])];
  }

  corners_.resize(3, count);
  weights_.resize(3, count);
  offsets_ = geometry.positions();
  for (int point = 0; point < count; ++point) {
    corners_.col(point) = part_.triangles.col(triangle_in_part[places[point].triangle]);
    weights_.col(point) = places[point].weights;
    offsets_.col(point) -= places[point].position;
  }
  const double size = bounds(part_.vertices).diagonal().norm();
  if (std::ranges::max(heights) > kNegligibleOffset * size)
    rotations_.emplace(part_, std::clamp(radius, kNegligibleOffset * size, size));
}

Geometry SurfaceBinding::evaluate(const Geometry& posed_surface) const {
  require_same_topology(surface_, posed_surface);
  const int count = geometry_.point_count();
  if (count == 0) return geometry_;
  Positions vertices(3, part_.vertex_count());
  for (int v = 0; v < part_.vertex_count(); ++v)
    vertices.col(v) = posed_surface.position(surface_points_[v]);
  Positions positions(3, count);
  parallel_for(count, 4096, [&](int point) {
    positions.col(point) = Mat3(vertices(Eigen::all, corners_.col(point))) * weights_.col(point);
  });
  const Mat3 overall = fit_similarity(part_.vertices, vertices).rotation;
  // By area, since a bend draws points together and is no change of size.
  const double scale = area_ > 0 ? std::sqrt(total_area(vertices, part_.triangles) / area_) : 1;
  const MatrixField turns = rotations_ ? rotations_->evaluate(vertices, overall) : MatrixField();
  parallel_for(count, 4096, [&](int point) {
    Mat3 turn = overall;
    if (rotations_) {
      turn.setZero();
      for (int k = 0; k < 3; ++k) turn += weights_(k, point) * matrix_at(turns, corners_(k, point));
    }
    positions.col(point) += scale * (turn * offsets_.col(point));
  });
  Geometry result = deformed(geometry_, positions);
  turn_directions(geometry_, overall, result);
  result.axes = geometry_.axes.turned(overall);
  return result;
}

}  // namespace sinew
