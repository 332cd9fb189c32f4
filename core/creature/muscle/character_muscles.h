#pragma once

#include <vector>

#include "core/creature/muscles.h"
#include "core/creature/unscaled_pose.h"

namespace sinew {

/// Muscles that a character's joints carry, and scale as they scale the flesh around them.
struct CharacterMuscles {
  Nurbs nurbs;
  Geometry mesh;  ///< In a mirror its points keep their order, and its faces are reversed.
};

/// Gives the shares of the flesh around each place, as joint_shares_near does. It is asked only if
/// some joint has a scale of its own, and always for the same places.
using FleshShares = std::function<std::vector<JointShares>(const Positions& places)>;

/// `list` is in the space of the character's rest pose, and `trunk` is that of trunk_joint. Reports
/// as Muscles does. Throws InputError as skeleton_motion does, or if they lie off the character.
[[nodiscard]] CharacterMuscles pose_on_character(const std::vector<Muscle>& list,
                                                 const Character& character, int trunk,
                                                 const FleshShares& flesh, const MuscleScene& scene,
                                                 Report& report);

}  // namespace sinew
