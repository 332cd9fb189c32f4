#pragma once

#include "core/wig/roots.h"

namespace sinew {

/// The roots of hair that rides the skin. Those of curves are the ones that `find_roots` gives.
/// Each piece of cards has its own: its vertices nearest `body`, which is that of `head`.
[[nodiscard]] Roots find_skin_roots(const Geometry& hair, const Head& head,
                                    const ClosestPointQuery& body);

}  // namespace sinew
