#include "core/implicit/meshing/projection.h"

#include <algorithm>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/implicit/meshing/batched_evaluation.h"

namespace sinew::implicit {
namespace {

using Eigen::Matrix3f;
using Eigen::Vector3f;

constexpr int kBlock = 4096;
constexpr float kLongestMove = 0.8F;  // In voxels.
constexpr float kSureMove = 0.04F;    // So short a step lands well enough to need no second look.
constexpr float kGentleBend = 0.08F;  // Between a quad's normals, in radians.

/// The indices below `count` that pass a test, in order. Every pass over a whole mesh is one of
/// these, so that only its few difficult faces are left to a single thread.
template <class Test>
std::vector<int> indices_where(Eigen::Index count, const Test& test) {
  std::vector<std::vector<int>> shares(count / kBlock + 1);
  parallel_blocks(static_cast<int>(count), kBlock, [&](int begin, int end) {
    std::array<int, kBlock> found;
    int found_count = 0;
    for (int index = begin; index < end; ++index) {
      if (test(index)) found[found_count++] = index;
    }
    shares[begin / kBlock].assign(found.begin(), found.begin() + found_count);
  });
  std::vector<int> all;
  for (const std::vector<int>& share : shares) all.insert(all.end(), share.begin(), share.end());
  return all;
}

std::vector<int> quads_touching(const Eigen::Matrix4Xi& quads, const std::vector<char>& is_marked) {
  return indices_where(quads.cols(), [&](int q) {
    return (is_marked[quads(0, q)] | is_marked[quads(1, q)] | is_marked[quads(2, q)] |
            is_marked[quads(3, q)]) != 0;
  });
}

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
    Lanes step = value / steepness;
    Lanes squared_move = step * value;
    // As a rule every lane is sound and has gained, and then none needs a look of its own.
    const bool is_plain =
        std::isfinite(miss.sum()) && steepness.minCoeff() > 1e-30F && (miss - best).maxCoeff() <= 0;
    if (is_plain) {
      for (int axis = 0; axis < 4; ++axis) best_slope[axis] = slope(axis);
      for (int axis = 0; axis < 3; ++axis) best_place[axis] = lanes(batch.position[axis]);
      best = miss;
    } else {
      for (int lane = 0; lane < Batch::kLanes; ++lane) {
        if (!(miss[lane] < INFINITY && steepness[lane] > 1e-30F))
          step[lane] = squared_move[lane] = 0;
        if (!(miss[lane] < best[lane])) continue;
        for (int axis = 0; axis < 4; ++axis) best_slope[axis][lane] = batch.slope(0, axis)[lane];
        for (int axis = 0; axis < 3; ++axis) best_place[axis][lane] = batch.position[axis][lane];
        best[lane] = miss[lane];
      }
    }
    if (squared_move.maxCoeff() <= kSureMove * kSureMove * voxel_size * voxel_size) {
      if (!is_plain) step = (miss <= best).select(step, 0);
      for (int axis = 0; axis < 3; ++axis) best_place[axis] -= step * best_slope[axis];
      return;
    }
    std::array<Lanes, 3> move;
    for (int axis = 0; axis < 3; ++axis)
      move[axis] = lanes(batch.position[axis]) - step * slope(axis) - start[axis];
    const Lanes length = (move[0].square() + move[1].square() + move[2].square()).sqrt();
    const Lanes share = kLongestMove * voxel_size / length.max(kLongestMove * voxel_size);
    for (int axis = 0; axis < 3; ++axis)
      lanes(batch.position[axis]) = start[axis] + share * move[axis];
    if (std::isfinite(length.sum())) continue;
    // A field can be finite at a place that is not, which would then count as the best.
    for (int axis = 0; axis < 3; ++axis)
      lanes(batch.position[axis]) =
          length.isFinite().select(lanes(batch.position[axis]), start[axis]);
  }
}

/// Twice the area, along the normal.
[[gnu::always_inline]] inline Vector3f quad_area(const Points& points, const int* quad) {
  const auto across = [&](int axis, int k) {
    return points(axis, quad[k + 2]) - points(axis, quad[k]);
  };
  return {across(1, 0) * across(2, 1) - across(2, 0) * across(1, 1),
          across(2, 0) * across(0, 1) - across(0, 0) * across(2, 1),
          across(0, 0) * across(1, 1) - across(1, 0) * across(0, 1)};
}

Vector3f unit_or_up(const Vector3f& way) {
  if (const float squared = way.squaredNorm(); std::isnormal(squared))
    return way * (1 / std::sqrt(squared));
  const float largest = way.cwiseAbs().maxCoeff();
  return largest > 0 ? Vector3f((way / largest).normalized()) : Vector3f::UnitY();
}

/// Where the field is flat, or jumps, its slope says nothing, and the faces' normal stands in.
Points normals_of(const QuadMesh& contour, const Slopes& slopes) {
  const auto& [points, quads] = contour;
  Points normals(3, slopes.cols());
  parallel_for(static_cast<int>(normals.cols()), kBlock,
               [&](int v) { normals.col(v) = unit_or_up(slopes.col(v).head<3>()); });
  const std::vector<int> disputed = indices_where(quads.cols(), [&](int q) {
    const Vector3f area = quad_area(contour.points, &contour.quads(0, q));
    const auto agrees = [&](int k) {
      return slopes.col(contour.quads(k, q)).head<3>().dot(area) > 0;
    };
    return !(agrees(0) && agrees(1) && agrees(2) && agrees(3));
  });
  if (disputed.empty()) return normals;
  std::vector<char> is_doubtful(slopes.cols());
  std::vector<int> doubtful;
  for (const int q : disputed) {
    for (const int v : quads.col(q)) {
      if (std::exchange(is_doubtful[v], 1) == 0) doubtful.push_back(v);
      normals.col(v).setZero();
    }
  }
  for (const int q : quads_touching(quads, is_doubtful)) {
    for (const int v : quads.col(q)) {
      if (is_doubtful[v] != 0) normals.col(v) += quad_area(points, &quads(0, q));
    }
  }
  for (const int v : doubtful) {
    const Vector3f slope = slopes.col(v).head<3>();
    normals.col(v) = unit_or_up(slope.dot(normals.col(v)) > 0 ? slope : normals.col(v));
  }
  return normals;
}

[[gnu::always_inline]] inline float squared_bend(const Points& normals, const int* quad) {
  return std::max((normals.col(quad[0]) - normals.col(quad[2])).squaredNorm(),
                  (normals.col(quad[1]) - normals.col(quad[3])).squaredNorm());
}

/// The tangent planes around one vertex, as the quadratic error function of dual contouring.
struct Planes {
  int vertex;
  float bend = 0;  ///< The sharpest of its quads.
  Matrix3f matrix = Matrix3f::Zero();
  Vector3f rhs = Vector3f::Zero();
  Vector3f normal = Vector3f::Zero();

  void add(const Vector3f& unit, float distance, float weight) {
    matrix += weight * unit * unit.transpose();
    rhs += weight * distance * unit;
    normal += weight * unit;
  }

  /// Damped, so that it does not slide along what is smooth.
  [[nodiscard]] Vector3f meeting_point() const {
    const float damping = 0.04F * matrix.trace();
    const Matrix3f inverse = (matrix + damping * Matrix3f::Identity()).inverse();
    Vector3f move = Vector3f::Zero();
    for (int round = 0; round < 3; ++round) move = inverse * (rhs + damping * move);
    return move;
  }
};

void sharpen(const Tape& tape, float voxel_size, const Points& rough, FittedMesh& fitted,
             const std::stop_token& stop) {
  Points& points = fitted.mesh.points;
  Eigen::Matrix4Xi& quads = fitted.mesh.quads;
  const std::vector<int> sharp = indices_where(quads.cols(), [&](int q) {
    return squared_bend(fitted.normals, &quads(0, q)) > 4 * kGentleBend * kGentleBend;
  });
  if (sharp.empty()) return;
  std::vector<char> has_planes(points.cols());
  Eigen::VectorXi planes_of(points.cols());
  std::vector<Planes> all;
  all.reserve(2 * sharp.size());
  for (const int q : sharp) {
    const float bend = std::sqrt(squared_bend(fitted.normals, &quads(0, q)));
    for (const int v : quads.col(q)) {
      if (has_planes[v] == 0) {
        if (fitted.slopes.col(v).head<3>().isZero(0)) continue;
        has_planes[v] = 1;
        planes_of[v] = static_cast<int>(all.size());
        all.push_back({v});
      }
      all[planes_of[v]].bend = std::max(all[planes_of[v]].bend, bend);
    }
  }
  const std::vector<int> bent = quads_touching(quads, has_planes);
  Points touches(3, bent.size());
  parallel_for(static_cast<int>(bent.size()), kBlock, [&](int k) {
    const auto corner = [&](int c) { return rough.col(quads(c, bent[k])); };
    touches.col(k) = (corner(0) + corner(1) + corner(2) + corner(3)) / 4;
  });
  const Slopes slopes = project(tape, voxel_size, touches, stop);
  for (int k = 0; k < touches.cols(); ++k) {
    const Vector3f unit = slopes.col(k).head<3>().normalized();
    for (const int v : quads.col(bent[k])) {
      if (has_planes[v] != 0)
        all[planes_of[v]].add(unit, unit.dot(touches.col(k) - points.col(v)), 1);
    }
  }
  parallel_for(static_cast<int>(all.size()), kBlock, [&](int k) {
    Planes& planes = all[k];
    const int v = planes.vertex;
    if (planes.bend > 0.6F && planes.normal.dot(fitted.normals.col(v)) > 0) {
      fitted.normals.col(v) = planes.normal.normalized();
    }
    // On a ball, this weight puts the faces as far outside the surface as inside.
    planes.add(fitted.slopes.col(v).head<3>().normalized(), 0, planes.matrix.trace() / 2);
    const Vector3f move = planes.meeting_point();
    const float share = static_cast<float>(1 - fade_out(planes.bend / kGentleBend - 2)) *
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
  std::vector<char> is_near_change(rough.cols(), 1);
  for (int round = 0;; ++round) {
    const std::vector<int> folded = indices_where(mesh.quads.cols(), [&](int q) {
      const int* quad = &mesh.quads(0, q);
      if ((is_near_change[quad[0]] | is_near_change[quad[1]] | is_near_change[quad[2]] |
           is_near_change[quad[3]]) == 0)
        return false;
      // In doubles, since the square of an area may not fit a float.
      const Vec3 before = quad_area(rough, quad).cast<double>();
      return quad_area(mesh.points, quad).cast<double>().dot(before) < 0.05 * before.squaredNorm();
    });
    if (folded.empty()) return;
    std::ranges::fill(is_near_change, 0);
    for (const int q : folded) {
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
  const auto visit = [&](Batch& batch, int first, int count) {
    std::array<Lanes, 3> place;
    std::array<Lanes, 4> slope;
    project_batch(batch, static_cast<float>(voxel_size), place, slope);
    for (int lane = 0; lane < count; ++lane) {
      points.col(first + lane) = Vector3f(place[0][lane], place[1][lane], place[2][lane]);
      slopes.col(first + lane) =
          Eigen::Vector4f(slope[0][lane], slope[1][lane], slope[2][lane], slope[3][lane]);
    }
  };
  evaluate_in_batches(tape, points, voxel_size, visit, stop);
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
