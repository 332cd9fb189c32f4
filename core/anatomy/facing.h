#pragma once

#include "core/anatomy/body.h"

namespace sinew {

struct Facing {
  Vec3 centre;  ///< That of the skull, moved into the head's plane of symmetry.
  Axes axes;
  double doubt = 0;      ///< From 0 to 1: that it faces the other way, or has no front at all.
  double asymmetry = 0;  ///< From 0 for a head whose sides mirror each other, to 1.
};

/// By the head's plane of symmetry, and the side on which its face is. It looks level. `body` has
/// no hair or hat. With `keeps_facing`, it is turned by no more than an eighth of a circle from +Z.
[[nodiscard]] Facing find_facing(const Surface& surface, const Body& body, const Ball& skull,
                                 bool keeps_facing);

}  // namespace sinew
