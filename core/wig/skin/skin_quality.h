#pragma once

#include "core/wig/seat/quality.h"

namespace sinew {

/// Judges facial hair or fur by the result alone, with the figures that docs/facial-hair.md
/// defines. `roots` are those of `hair`, by `find_skin_roots`, and `collider` is the target's.
[[nodiscard]] Quality measure_skin_hair(const Geometry& hair, const Roots& roots,
                                        const Geometry& refitted, const Head& source,
                                        const Head& target, const Collider& collider);

}  // namespace sinew
