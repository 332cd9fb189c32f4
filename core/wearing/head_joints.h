#pragma once

#include <vector>

#include "core/anatomy/anatomy.h"
#include "core/wearing/rigged_surface.h"

namespace sinew {

/// The joints that hair may follow. They are told by their weights, and never by their names.
struct HeadJoints {
  int head = 0;                  ///< The one that moves most of the scalp.
  std::vector<bool> is_in_head;  ///< It and those below it, such as a jaw.
  std::vector<bool> is_spine;    ///< Those of the neck and trunk.
};

/// In radii of the skull, above a plane that passes over the brows and the ears to the nape.
[[nodiscard]] double height_over_hairline(const Skull& skull, const Vec3& place);

/// `body` is the character's skin and clothes, and `skin` its skin alone.
[[nodiscard]] HeadJoints find_head_joints(const std::vector<Joint>& joints,
                                          const RiggedSurface& skin, const RiggedSurface& body,
                                          const Anatomy& anatomy, const Skull& skull);

}  // namespace sinew
