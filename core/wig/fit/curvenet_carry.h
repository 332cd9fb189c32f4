#pragma once

#include "core/wig/head.h"

namespace sinew {

/// Transfers a net that an artist edited on one target to a remodelled target, by a similarity and
/// Shepard interpolation of the residuals. `before` and `after` are the automatic fits to the old
/// target and to the new. If they are equal, the edited net comes back unchanged.
/// Throws InputError if a knot then lies far off `target`.
[[nodiscard]] Geometry carry_curvenet(const Geometry& edited, const Geometry& before,
                                      const Geometry& after, const Head& target);

}  // namespace sinew
