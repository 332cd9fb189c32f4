#include "core/implicit/projection.h"

#include <algorithm>

#include "core/geometry/parallel.h"
#include "core/geometry/scalar.h"
#include "core/implicit/probe.h"

namespace sinew::implicit {
namespace {

using Eigen::Matrix3f;
using Eigen::Vector3f;

constexpr int kBlock = 4096;
constexpr float kLongestMove = 0.8F;  // In voxels.
constexpr float kSureMove = 0.04F;    // So short a step lands well enough to need no second look.
constexpr float kGentleBend = 0.08F;  // Between a quad's normals, in radians.

/// Newton's method, in every lane. Each ends at the best place that it has seen.
void project_batch(Batch& batch, float voxel_size, std::array<Lanes, 3>& best_place,
                   std::array<Lanes, 4>& best_slope) {
  const std::array<Lanes, 3> start = {lanes(batch.position[0]), lanes(batch.position[1]),
                                      lanes(batch.position[2])};
  best_place = start;
  best_slope.fill(Lanes::Zero());
  Lanes best = Lanes::Constant(INFINITY);
  for (int round = 0; round < 6; ++round) {
    batch.run_with_slopes();
    const auto value = lanes(batch.value(0));
    const auto slope = [&](int axis) { return lanes(batch.slope(0, axis)); };
    const Lanes steepness = slope(0).square() + slope(1).square() + slope(2).square();
    // Not a number if any part is not finite.
    const Lanes miss = value.abs() + 0 * (steepness + slope(3));
    if ((miss <= best).all()) {
      for (int axis = 0; axis < 4; ++axis) best_slope[axis] = slope(axis);
      for (int axis = 0; axis < 3; ++axis) best_place[axis] = lanes(batch.position[axis]);
      best = miss;
    } else {
      for (int lane = 0; lane < Batch::kLanes; ++lane) {
        if (!(miss[lane] < best[lane])) continue;
        for (int axis = 0; axis < 4; ++axis) best_slope[axis][lane] = batch.slope(0, axis)[lane];
        for (int axis = 0; axis < 3; ++axis) best_place[axis][lane] = batch.position[axis][lane];
        best[lane] = miss[lane];
      }
    }
    const Lanes step = (miss < INFINITY && steepness > 1e-30F).select(value / steepness, 0);
    if (!((step * value).abs().maxCoeff() > kSureMove * kSureMove * voxel_size * voxel_size)) {
      for (int axis = 0; axis < 3; ++axis)
        best_place[axis] -= (miss <= best).select(step * slope(axis), 0);
      return;
    }
    std::array<Lanes, 3> move;
    for (int axis = 0; axis < 3; ++axis)
      move[axis] = lanes(batch.position[axis]) - step * slope(axis) - start[axis];
    const Lanes length = (move[0].square() + move[1].square() + move[2].square()).sqrt();
    const Lanes share = kLongestMove * voxel_size / length.max(kLongestMove * voxel_size);
    for (int axis = 0; axis < 3; ++axis)
      lanes(batch.position[axis]) = start[axis] + share * move[axis];
  }
}

Vector3f quad_area(const Points& points, const Eigen::Vector4i& quad) {
  return (points.col(quad[2]) - points.col(quad[0]))
      .cross(points.col(quad[3]) - points.col(quad[1]));
}

/// Where the field is flat, or jumps, its slope says nothing.
Points normals_of(const QuadMesh& contour, const Slopes& slopes) {
  Points normals = Points::Zero(3, slopes.cols());
  for (const auto& quad : contour.quads.colwise()) {
    const Vector3f area = quad_area(contour.points, quad);
    for (const int v : quad) normals.col(v) += area;
  }
  parallel_for(static_cast<int>(normals.cols()), kBlock, [&](int v) {
    const Vector3f slope = slopes.col(v).head<3>();
    const Vector3f way = slope.dot(normals.col(v)) > 0 ? slope : normals.col(v);
    const float largest = way.cwiseAbs().maxCoeff();
    normals.col(v) = largest > 0 ? Vector3f((way / largest).normalized()) : Vector3f::UnitY();
  });
  return normals;
}

float bend_of(const Points& normals, const Eigen::Vector4i& quad) {
  return std::sqrt(std::max((normals.col(quad[0]) - normals.col(quad[2])).squaredNorm(),
                            (normals.col(quad[1]) - normals.col(quad[3])).squaredNorm()));
}

/// The planes that touch the surface around one vertex, as a least-squares problem.
struct Planes {
  int vertex;
  Matrix3f matrix = Matrix3f::Zero();
  Vector3f pull = Vector3f::Zero();
  Vector3f normal = Vector3f::Zero();

  void add(const Vector3f& unit, float distance, float weight) {
    matrix += weight * unit * unit.transpose();
    pull += weight * distance * unit;
    normal += weight * unit;
  }

  /// Damped, so that it does not slide along what is smooth.
  [[nodiscard]] Vector3f meeting_point() const {
    const float damping = 0.04F * matrix.trace();
    const Matrix3f inverse = (matrix + damping * Matrix3f::Identity()).inverse();
    Vector3f move = Vector3f::Zero();
    for (int round = 0; round < 3; ++round) move = inverse * (pull + damping * move);
    return move;
  }
};

void sharpen(const Tape& tape, float voxel_size, const Points& rough, FittedMesh& fitted,
             const std::stop_token& stop) {
  auto& [points, quads] = fitted.mesh;
  std::vector<float> bends(points.cols());
  for (const auto& quad : quads.colwise()) {
    const float bend = bend_of(fitted.normals, quad);
    for (const int v : quad) bends[v] = std::max(bends[v], bend);
  }
  std::vector<int> planes_of(points.cols(), -1);
  std::vector<Planes> all;
  for (int v = 0; v < points.cols(); ++v) {
    if (bends[v] <= 2 * kGentleBend || fitted.slopes.col(v).head<3>().isZero(0)) continue;
    planes_of[v] = static_cast<int>(all.size());
    all.push_back({v});
  }
  std::vector<int> bent;
  for (int q = 0; q < quads.cols(); ++q) {
    if (std::ranges::any_of(quads.col(q), [&](int v) { return planes_of[v] >= 0; }))
      bent.push_back(q);
  }
  Points touches(3, bent.size());
  for (int k = 0; k < touches.cols(); ++k)
    touches.col(k) = rough(Eigen::all, quads.col(bent[k])).rowwise().mean();
  const Slopes slopes = project(tape, voxel_size, touches, stop);
  for (int k = 0; k < touches.cols(); ++k) {
    const Vector3f unit = slopes.col(k).head<3>().normalized();
    for (const int v : quads.col(bent[k])) {
      if (planes_of[v] >= 0)
        all[planes_of[v]].add(unit, unit.dot(touches.col(k) - points.col(v)), 1);
    }
  }
  parallel_for(static_cast<int>(all.size()), kBlock, [&](int k) {
    Planes& planes = all[k];
    const int v = planes.vertex;
    if (bends[v] > 0.6F && planes.normal.dot(fitted.normals.col(v)) > 0) {
      fitted.normals.col(v) = planes.normal.normalized();
    }
    // On a ball, this weight puts the faces as far outside the surface as inside.
    planes.add(fitted.slopes.col(v).head<3>().normalized(), 0, planes.matrix.trace() / 2);
    const Vector3f move = planes.meeting_point();
    const float share = static_cast<float>(1 - fade_out(bends[v] / kGentleBend - 2)) *
                        std::min(1.0F, kLongestMove * voxel_size / move.norm());
    if (move.allFinite()) points.col(v) += share * move;
  });
  // Most programs split a quad from its first corner, so that diagonal should follow a crease.
  parallel_for(static_cast<int>(bent.size()), kBlock, [&](int k) {
    auto quad = quads.col(bent[k]);
    const auto gap = [&](int first) {
      const Vector3f middle = (points.col(quad[first]) + points.col(quad[first + 2])) / 2;
      return std::abs(slopes.col(k).head<3>().dot(middle - touches.col(k)));
    };
    if (gap(1) < gap(0) / 4) quad = Eigen::Vector4i(quad[1], quad[2], quad[3], quad[0]);
  });
}

/// Takes the vertices of a face that has turned over, or lost its area, back towards the contour.
void unfold(const Points& rough, QuadMesh& mesh) {
  const int count = static_cast<int>(mesh.quads.cols());
  std::vector<char> is_near_change(rough.cols(), 1);
  std::vector<char> is_folded(count);
  for (int round = 0; std::ranges::count(is_near_change, 1) > 0; ++round) {
    parallel_for(count, kBlock, [&](int q) {
      const Eigen::Vector4i quad = mesh.quads.col(q);
      is_folded[q] = 0;
      if (std::ranges::none_of(quad, [&](int v) { return is_near_change[v] != 0; })) return;
      const Vector3f before = quad_area(rough, quad);
      is_folded[q] = static_cast<char>(quad_area(mesh.points, quad).dot(before.normalized()) <
                                       0.05F * before.norm());
    });
    std::ranges::fill(is_near_change, 0);
    for (int q = 0; q < count; ++q) {
      if (is_folded[q] == 0) continue;
      for (const int v : mesh.quads.col(q)) {
        if (is_near_change[v] != 0 || mesh.points.col(v) == rough.col(v)) continue;
        is_near_change[v] = 1;
        mesh.points.col(v) =
            rough.col(v) + (round < 4 ? 0.6F : 0.0F) * (mesh.points.col(v) - rough.col(v));
      }
    }
  }
}

}  // namespace

Slopes project(const Tape& tape, double voxel_size, Points& points, const std::stop_token& stop) {
  Slopes slopes(4, points.cols());
  const auto visit = [&](Batch& batch, std::span<const int> members) {
    std::array<Lanes, 3> place;
    std::array<Lanes, 4> slope;
    project_batch(batch, static_cast<float>(voxel_size), place, slope);
    for (int lane = 0; lane < std::ssize(members); ++lane) {
      for (int axis = 0; axis < 3; ++axis) points(axis, members[lane]) = place[axis][lane];
      for (int axis = 0; axis < 4; ++axis) slopes(axis, members[lane]) = slope[axis][lane];
    }
  };
  probe(tape, points, voxel_size, visit, stop);
  return slopes;
}

FittedMesh fit_to_surface(const Tape& tape, double voxel_size, QuadMesh contour,
                          const std::stop_token& stop) {
  Points points = contour.points;
  FittedMesh fitted{.slopes = project(tape, voxel_size, points, stop)};
  fitted.normals = normals_of(contour, fitted.slopes);
  fitted.mesh = {std::move(points), std::move(contour.quads)};
  sharpen(tape, static_cast<float>(voxel_size), contour.points, fitted, stop);
  unfold(contour.points, fitted.mesh);
  return fitted;
}

}  // namespace sinew::implicit
