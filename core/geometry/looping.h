#pragma once

#include "core/geometry/character.h"

namespace sinew {

/// How a clip's last pose meets its first, by its joints' rotations.
enum class Seam { kNothingTurns, kClosed, kOpen };

[[nodiscard]] Seam seam_of(const Character& character);

/// Makes all channels repeat together, from the first key of any that moves to the last, which is
/// the next cycle's first. If the seam is closed and the whole body has travelled, as in a walk,
/// each cycle goes on from where the last one ended.
void loop_clip(Character& character);

}  // namespace sinew
