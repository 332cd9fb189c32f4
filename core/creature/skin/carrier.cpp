#include "core/creature/skin/carrier.h"

#include <algorithm>

#include "core/base/scalar.h"
#include "core/base/similarity.h"

namespace sinew {
namespace {

/// How much skin with no fat trusts the motion of the body as a whole.
constexpr double kTrustInWholeBody = 1e-4;

double carry_blur_radius(const SkinBody& body) { return body.spread / 2; }

/// Its columns are zero where the triangle has collapsed.
Mat3 foot_frame(const Mat3& corners) {
  const Vec3 along = (corners.col(1) - corners.col(0)).normalized();
  const Vec3 normal = along.cross(corners.col(2) - corners.col(0)).normalized();
  Mat3 frame;
  frame << along, normal.cross(along), normal;
  return frame;
}

/// The median stretch of the edges, which bending a few joints does not change.
double driven_scale(const TriangleMesh& rest, const Positions& posed) {
  std::vector<double> ratios;
  ratios.reserve(rest.triangle_count());
  for (const auto& corners : rest.triangles.colwise()) {
    const double before = (rest.vertices.col(corners[0]) - rest.vertices.col(corners[1])).norm();
    ratios.push_back((posed.col(corners[0]) - posed.col(corners[1])).norm() / before);
  }
  return std::max(percentile(std::move(ratios), 0.5), 1e-6);
}

/// The rigid motion that best fits the bound vertices and the feet of the fat.
Similarity whole_body_motion(const SkinBody& body, const std::vector<int>& carrying,
                             const CarriedSkin& carried) {
  const int count = static_cast<int>(carrying.size());
  Positions from(3, count);
  Positions to(3, count);
  Eigen::VectorXd weights(count);
  for_each_vertex(count, [&](int k) {
    const int vertex = carrying[k];
    const FatColumn& column = body.fat.columns[vertex];
    from.col(k) = body.skin.mesh.vertices.col(vertex);
    to.col(k) = carried.points.col(body.skin.point_of_vertex[vertex]);
    weights[k] = body.skin.areas[vertex] * body.paint[vertex].bound;
    if (column.connections.empty() || body.paint[vertex].is_held()) return;
    const FatConnection& main = column.connections.front();
    from.col(k) += main.span;
    to.col(k) = main.triangle(carried.inner_bodies[main.inner_body].vertices) * main.shares;
    weights[k] = body.skin.areas[vertex] * column.hold;
  });
  if (weights.sum() <= 0) return {};
  Similarity motion{fit_similarity(from, to, weights).rotation};
  weights /= weights.sum();
  motion.translation = to * weights - motion.rotation * (from * weights);
  return motion;
}

}  // namespace

SkinCarrier::SkinCarrier(const SkinBody& body, const Character* character)
    : has_fat_(std::ranges::count(body.fat.is_connected, true) > 0) {
  const SkinMesh& skin = body.skin;
  if (character != nullptr) {
    unscaler_.emplace(body, *character);
    joints_.emplace(skin, *character);
  } else {
    rotations_.emplace(skin.mesh, std::max(body.spread, 1e-3 * skin.size));
  }
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    if (body.paint[vertex].bound > 0 || !body.fat.columns[vertex].connections.empty())
      carrying_.push_back(vertex);
  }
  if (!has_fat_) return;
  const std::vector<bool> held = held_vertices(body.paint);
  trust_.setOnes(skin.count());
  offset_blur_ = SparseSolver(skin.blur_matrix(trust_, carry_blur_radius(body)), held);
  if (character != nullptr) return;
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    trust_[vertex] = body.fat.columns[vertex].hold + kTrustInWholeBody;
  }
  rotation_blur_ =
      SparseSolver(skin.blur_matrix(trust_, body.spread), std::vector<bool>(held.size()));
  place_blur_ = SparseSolver(skin.blur_matrix(trust_, carry_blur_radius(body)), held);
}

CarriedSkin SkinCarrier::carry(const SkinBody& body, const SkinPose& pose) const {
  if (!unscaler_) return carry_unscaled(body, pose);
  SkinPose unscaled = pose;
  unscaled.rest_down = pose.rest_down.value_or(pose.gravity);
  SkinScale scale = unscaler_->unscale(body, unscaled);
  CarriedSkin carried = carry_unscaled(body, unscaled);
  if (!scale.is_none()) carried.scene_points = pose.bound.size() > 0 ? pose.bound : pose.driven;
  carried.to_scene = std::move(scale);
  return carried;
}

CarriedSkin SkinCarrier::carry_unscaled(const SkinBody& body, const SkinPose& pose) const {
  const SkinMesh& skin = body.skin;
  const bool is_driven = pose.driven.size() > 0;
  CarriedSkin carried{
      .inner_bodies = pose_inner_bodies(body.inner_bodies, pose.beneath),
      .points = pose.bound.size() > 0 ? pose.bound
                : is_driven           ? pose.driven
                                      : skin.given.positions(),
      .vertices = Positions(3, skin.count()),
      .rotations = MatrixField(12, skin.count()),
      .gravity = pose.gravity,
      .rest_gravity = pose.gravity.norm() * pose.rest_down.value_or(pose.gravity).normalized(),
      .force = pose.force,
      .pressure = pose.pressure};
  if (!is_driven) {
    ride_on_inner_bodies(body, carried);
  } else {
    for_each_vertex(skin.count(), [&](int vertex) {
      carried.vertices.col(vertex) = pose.driven.col(skin.point_of_vertex[vertex]);
    });
    if (joints_) {
      joints_->apply(body, pose.joints, carried);
    } else if (rotations_) {
      carried.rotations = rotations_->evaluate(carried.vertices, Mat3::Identity());
      carried.scale = driven_scale(skin.mesh, carried.vertices);
    }
    if (has_fat_) slide_over_inner_bodies(body, carried);
  }
  carried.normals.resize(3, skin.count());
  for_each_vertex(skin.count(), [&](int vertex) {
    carried.normals.col(vertex) = matrix_at(carried.rotations, vertex) * skin.normals.col(vertex);
    if (body.paint[vertex].is_held()) {
      carried.vertices.col(vertex) = carried.points.col(skin.point_of_vertex[vertex]);
    }
  });
  return carried;
}

// Each foot of the fat slips over its inner body towards where the driver would have it. The skin
// then moves by what is left between the two.
void SkinCarrier::slide_over_inner_bodies(const SkinBody& body, CarriedSkin& carried) const {
  VectorField offsets = VectorField::Zero(4, body.skin.count());
  const double least_slip = 1e-7 * body.skin.size;
  for_each_vertex(body.skin.count(), [&](int vertex) {
    const VertexForces& paint = body.paint[vertex];
    if (paint.is_held()) return;
    Vec3 sum = Vec3::Zero();
    for (const FatConnection& connection : body.fat.columns[vertex].connections) {
      const PosedInnerBody& inner_body = carried.inner_bodies[connection.inner_body];
      const Mat3 corners = connection.triangle(inner_body.vertices);
      const Vec3 driven = carried.vertices.col(vertex) +
                          carried.scale * (matrix_at(carried.rotations, vertex) * connection.span);
      Vec3 foot = corners * connection.shares;
      const Vec3 slip = paint.slip(driven - foot, foot_frame(corners).col(2), carried.scale);
      if (inner_body.surface && slip.norm() > least_slip) {
        foot = inner_body.surface->closest(foot + slip).position;
      }
      sum += connection.weight * (foot - driven);
    }
    offsets.col(vertex).head<3>() = body.skin.areas[vertex] * sum;
  });
  offset_blur_.solve(offsets);
  carried.vertices += offsets.topRows<3>();
}

// The skin takes the rotations of the inner bodies under it. A screened Poisson solve then finds
// the positions that best agree with both the feet of its fat and its rotated edges.
void SkinCarrier::ride_on_inner_bodies(const SkinBody& body, CarriedSkin& carried) const {
  const SkinMesh& skin = body.skin;
  const Similarity whole = whole_body_motion(body, carrying_, carried);
  for (int point = 0; point < skin.given.point_count(); ++point) {
    if (skin.vertex_of_point[point] >= 0) continue;
    carried.points.col(point) = whole(skin.given.position(point));
  }
  for_each_vertex(skin.count(), [&](int vertex) {
    carried.vertices.col(vertex) = whole(skin.mesh.vertices.col(vertex));
    carried.rotations.col(vertex).setZero();
    matrix_at(carried.rotations, vertex) = whole.rotation;
  });
  if (!has_fat_) return;

  MatrixField rotations = MatrixField::Zero(12, skin.count());
  for_each_vertex(skin.count(), [&](int vertex) {
    Mat3 sum = kTrustInWholeBody * whole.rotation;
    for (const FatConnection& connection : body.fat.columns[vertex].connections) {
      const int inner_body = connection.inner_body;
      sum +=
          connection.weight *
          foot_frame(connection.triangle(carried.inner_bodies[inner_body].vertices)) *
          foot_frame(connection.triangle(body.inner_bodies[inner_body].rest.vertices)).transpose();
    }
    matrix_at(rotations, vertex) = skin.areas[vertex] * sum;
  });
  rotation_blur_.solve(rotations);
  kernels::nearest_rotations(rotations.data(), skin.count(), carried.rotations.data());

  VectorField offsets = VectorField::Zero(4, skin.count());
  for_each_vertex(skin.count(), [&](int vertex) {
    const Vec3 place = carried.vertices.col(vertex);
    if (body.paint[vertex].is_held()) {
      offsets.col(vertex).head<3>() = carried.points.col(skin.point_of_vertex[vertex]) - place;
      return;
    }
    const Mat3 turn = matrix_at(carried.rotations, vertex);
    Vec3 rhs = Vec3::Zero();
    for (const FatConnection& connection : body.fat.columns[vertex].connections) {
      const Vec3 foot = connection.triangle(carried.inner_bodies[connection.inner_body].vertices) *
                        connection.shares;
      rhs += skin.areas[vertex] * connection.weight * (foot - turn * connection.span - place);
    }
    for (int k = skin.edges.starts[vertex]; k < skin.edges.starts[vertex + 1]; ++k) {
      const int other = skin.edges.columns[k];
      const Mat3 excess = (turn + matrix_at(carried.rotations, other)) / 2 - whole.rotation;
      rhs += square(carry_blur_radius(body)) * skin.edges.weights[k] *
             (excess * (skin.mesh.vertices.col(vertex) - skin.mesh.vertices.col(other)));
    }
    offsets.col(vertex).head<3>() = rhs;
  });
  place_blur_.solve(offsets);
  carried.vertices += offsets.topRows<3>();
}

std::size_t SkinCarrier::byte_size() const {
  return offset_blur_.byte_size() + rotation_blur_.byte_size() + place_blur_.byte_size() +
         (rotations_ ? rotations_->byte_size() : 0) + (unscaler_ ? unscaler_->byte_size() : 0);
}

}  // namespace sinew
