#pragma once

#include "core/wig/head.h"

namespace sinew {

/// Takes a net that an artist edited on one target to a remodelled one. `before` and `after` are
/// one automatic fit, to the old target and to the new. If they are equal, so are the nets.
/// Throws InputError if a knot then lies far off `target`.
[[nodiscard]] Geometry carry_curvenet(const Geometry& edited, const Geometry& before,
                                      const Geometry& after, const Head& target);

}  // namespace sinew
