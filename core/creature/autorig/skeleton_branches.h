#pragma once

#include <vector>

#include "core/creature/autorig/flesh.h"

namespace sinew {

/// The part of the mesh that a joint carries, with all the joints below it.
struct JointLoad {
  Vec3 position;          ///< Of the joint, at rest.
  bool is_used = false;   ///< IK targets and end markers are not.
  int next = -1;          ///< The child that reaches farthest, and so is no twist joint or helper.
  double area = 0;        ///< A share of all the skin. Rigid pieces do not count,
  double extent = 0;      ///< nor in this distance to the farthest point,
  Vec3 centroid;          ///< nor here.
  bool is_patch = false;  ///< It lies on the body, as a breast does, rather than standing out.
};

[[nodiscard]] std::vector<JointLoad> joint_loads(const Character& character, const Flesh& flesh);

/// The chains of joints that leave the trunk, each followed to its tip: arms, legs, neck and tail.
/// A skeleton that never forks has no trunk, and is one such chain.
[[nodiscard]] std::vector<std::vector<int>> skeleton_branches(const Character& character,
                                                              const std::vector<JointLoad>& loads,
                                                              double size);

}  // namespace sinew
