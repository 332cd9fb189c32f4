#pragma once

#include <algorithm>
#include <vector>

#include "core/creature/skin/inner_bodies.h"
#include "core/creature/unscaled_pose.h"

namespace sinew {

struct SkinBody;

/// The transform from the space that one pose of the skin is solved in to the scene.
struct SkinScale {
  [[nodiscard]] bool is_none() const { return locals.empty() && whole.matrix().isIdentity(0); }

  [[nodiscard]] Vec3 to_scene(int vertex, const Vec3& position) const {
    return locals.empty() ? Vec3(whole * position) : locals[vertex].to_scene(position);
  }
  [[nodiscard]] Positions to_scene(const Positions& vertices) const;
  /// The linear map that takes an offset at a vertex to the scene.
  [[nodiscard]] Mat3 map(int vertex) const {
    return locals.empty() ? Mat3(whole.linear()) : locals[vertex].evenness * locals[vertex].map;
  }
  /// From 0 to 1: how much of a fault at a vertex is left once its joints have shrunk it.
  [[nodiscard]] double visibility(int vertex) const {
    return locals.empty() ? 1 : std::min(1.0, map(vertex).norm() / whole.linear().norm());
  }

  Eigen::Affine3d whole = Eigen::Affine3d::Identity();
  std::vector<LocalScale> locals;  ///< For each vertex, or none if `whole` is all.
};

/// Takes the scale out of a character's poses.
class SkinUnscaler {
 public:
  SkinUnscaler(const SkinBody& body, const Character& character);

  /// Changes `pose` to that of the skeleton with no scale, and returns the transform back to the
  /// scene. Throws InputError unless there is a finite motion for each joint.
  SkinScale unscale(const SkinBody& body, SkinPose& pose) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  std::vector<Joint> joints_;
  int trunk_;
  std::vector<JointShares> of_skin_;          // Per vertex of the skin.
  std::vector<JointShares> of_inner_bodies_;  // Per vertex of each inner body in turn.
};

}  // namespace sinew
