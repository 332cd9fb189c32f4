#pragma once

#include <vector>

#include "core/creature/autorig/flesh.h"

namespace sinew {

/// The part of the mesh that a joint carries, with all the joints below it. Rigid pieces count
/// towards none of its measures.
struct JointLoad {
  Vec3 position;          ///< Of the joint, at rest.
  bool is_used = false;   ///< False for IK targets and end markers.
  int next = -1;          ///< The child that reaches farthest, and so is no twist joint or helper.
  double area = 0;        ///< Its area, as a share of all the skin.
  double extent = 0;      ///< The distance from the joint to its farthest point.
  Vec3 centroid;          ///< The centroid of its skin.
  bool is_patch = false;  ///< It lies on the body, as a breast does, rather than standing out.
};

[[nodiscard]] std::vector<JointLoad> joint_loads(const Character& character, const Flesh& flesh);

/// The chains of joints that leave the trunk, each followed to its tip: arms, legs, neck and tail.
/// A skeleton that never forks has no trunk, and is one such chain.
[[nodiscard]] std::vector<std::vector<int>> skeleton_branches(const Character& character,
                                                              const std::vector<JointLoad>& loads,
                                                              double size);

}  // namespace sinew
