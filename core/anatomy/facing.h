#pragma once

#include "core/anatomy/body.h"

namespace sinew {

struct Facing {
  Vec3 centre;  ///< That of the skull, moved into the head's plane of symmetry.
  Axes axes;
  double doubt = 0;  ///< From 0 to 1: that it faces the other way, or has no front at all.
};

/// Whether a body trails level behind its head, with nothing to stand on. Its up axis may be wrong.
[[nodiscard]] bool lies_down(const Body& body, const Ball& skull);

/// By the head's plane of symmetry, and the side on which its face is. `body` has no hair or hat.
/// With `keeps_facing`, the head is turned by no more than an eighth of a circle from +Z.
[[nodiscard]] Facing find_facing(const Surface& surface, const Body& body, const Ball& skull,
                                 bool keeps_facing);

}  // namespace sinew
