#pragma once

#include "core/wig/roots.h"

namespace sinew {

/// The mean direction, from root to tip, of the strands near each place. It is taken over chords of
/// about `chord` in length, so a coil gives its axis. It is shorter than 1 where strands disagree,
/// and zero for cards.
[[nodiscard]] Positions strand_directions(const Geometry& hair, const Roots& roots,
                                          const Positions& places, double chord);

}  // namespace sinew
