#pragma once

#include "core/creature/placement.h"
#include "server/nodes/context.h"

namespace sinew::server {

/// A node's character, seen from the space that it was set up in.
struct SetupCharacter {
  const Character& given;
  const Character& own;  ///< At rest in the set-up's space. Its joints carry that into the scene.
  Mat3 placement;        ///< The linear part of Placement::map.
  int trunk;

  /// Whether the trunk is mirrored then, if it is `given` or `own` that is posed.
  [[nodiscard]] bool is_mirrored(const Character& posed, double seconds) const;
  /// From the set-up's space to the scene.
  [[nodiscard]] Eigen::Affine3d trunk_motion(double seconds) const;
};

/// `setup_mesh` need not be connected. The result lasts as long as `context`.
[[nodiscard]] SetupCharacter bind_character(Context& context, const v1::Input& character,
                                            const v1::Input& setup_mesh);

}  // namespace sinew::server
