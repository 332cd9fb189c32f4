#pragma once

#include "core/parameters/wig.h"
#include "core/wig/roots.h"

namespace sinew {

/// Each strand at `length` times its length, with its points spread along it as they were. What it
/// gains carries on from its tip, and hangs down outside the skin. Throws InputError for cards or
/// Bézier curves, unless `length` is 1.
[[nodiscard]] Geometry cut_hair(const Geometry& hair, const Roots& roots, double length,
                                const Head& head);

}  // namespace sinew
