#include "core/creature/skin/scale.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/creature/placement.h"
#include "core/creature/skin/body.h"
#include "core/geometry/errors.h"

namespace sinew {

Positions SkinScale::to_scene(const Positions& vertices) const {
  if (is_none()) return vertices;
  Positions result(3, vertices.cols());
  for_each_vertex(static_cast<int>(vertices.cols()),
                  [&](int vertex) { result.col(vertex) = to_scene(vertex, vertices.col(vertex)); });
  return result;
}

SkinUnscaler::SkinUnscaler(const SkinBody& body, const Character& character)
    : joints_(character.joints), trunk_(trunk_joint(character)) {
  of_skin_.reserve(body.skin.count());
  for (const int point : body.skin.point_of_vertex)
    of_skin_.push_back(joint_shares(character, point));
  Eigen::Index count = 0;
  for (const InnerBody& inner_body : body.inner_bodies) count += inner_body.rest.vertex_count();
  Positions places(3, count);
  for (Eigen::Index first = 0; const InnerBody& inner_body : body.inner_bodies) {
    places.middleCols(first, inner_body.rest.vertex_count()) = inner_body.rest.vertices;
    first += inner_body.rest.vertex_count();
  }
  of_inner_bodies_ = joint_shares_near(character, places);
}

SkinScale SkinUnscaler::unscale(const SkinBody& body, SkinPose& pose) const {
  const auto is_whole = [&](const JointMotions& motions) {
    return motions.size() == joints_.size() &&
           std::ranges::all_of(motions, [](const auto& m) { return m.matrix().allFinite(); });
  };
  if (!is_whole(pose.joints) || !(pose.unshrunk_joints.empty() || is_whole(pose.unshrunk_joints))) {
    throw InputError(
        fmt::format("{}: its {} joints each need a finite motion, and the pose has {}. Pose it "
                    "with the character that it was bound to.",
                    body.skin.given.source, joints_.size(), pose.joints.size()));
  }
  const UnscaledPose skeleton(joints_, trunk_, pose.joints, pose.unshrunk_joints);
  pose.joints = skeleton.rigid();
  SkinScale scale{skeleton.to_scene()};
  const Eigen::Affine3d back = scale.whole.inverse();
  pose.gravity = back.linear() * pose.gravity;
  pose.force = back.linear() * pose.force;
  pose.pressure *= std::cbrt(std::abs(back.linear().determinant()));
  if (skeleton.is_even()) {
    if (scale.is_none()) return scale;
    pose.driven = back * pose.driven;
    pose.bound = back * pose.bound;
    for (Positions& points : pose.beneath) points = back * points;
    return scale;
  }

  scale.locals.resize(body.skin.count());
  for_each_vertex(body.skin.count(), [&](int vertex) {
    const int point = body.skin.point_of_vertex[vertex];
    LocalScale& local = scale.locals[vertex];
    local = skeleton.scale_at(of_skin_[vertex], body.skin.mesh.vertices.col(vertex));
    // Morphs have moved it too.
    local.unscaled += local.inverse * (pose.driven.col(point) - local.scaled);
    local.scaled = pose.driven.col(point);
    pose.driven.col(point) = local.unscaled;
    if (pose.bound.size() > 0) pose.bound.col(point) = local.from_scene(pose.bound.col(point));
  });
  const std::vector<Positions> in_scene = pose.beneath;
  for (std::size_t first = 0; const InnerBody& inner_body : body.inner_bodies) {
    for_each_vertex(inner_body.rest.vertex_count(), [&](int vertex) {
      const int point = inner_body.points[vertex];
      pose.beneath[inner_body.beneath].col(point) =
          skeleton.scale_at(of_inner_bodies_[first + vertex], inner_body.rest.vertices.col(vertex))
              .from_scene(in_scene[inner_body.beneath].col(point));
    });
    first += inner_body.points.size();
  }
  return scale;
}

std::size_t SkinUnscaler::byte_size() const {
  constexpr std::size_t kUsualShares = 3;
  return joints_.size() * sizeof(Joint) +
         (of_skin_.size() + of_inner_bodies_.size()) *
             (sizeof(JointShares) + kUsualShares * sizeof(JointShare));
}

}  // namespace sinew
