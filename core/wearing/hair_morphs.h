#pragma once

#include <vector>

#include "core/wearing/footholds.h"

namespace sinew {

/// The character's morphs, by number, as they move its hair. Each point moves with the skin under
/// its root, times its `shares`. Short hair also turns with that skin, as lashes do in a blink.
/// `hair` is in the character's bind pose.
[[nodiscard]] std::vector<Morph> morphs_of_hair(const Character& character,
                                                const RiggedSurface& skin, const Positions& hair,
                                                const Footholds& footholds,
                                                const std::vector<double>& shares,
                                                double skull_radius);

}  // namespace sinew
