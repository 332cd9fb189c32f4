#pragma once

#include "core/geometry/geometry.h"

namespace sinew::examples {

/// An arm from shoulder to wrist along +X, 0.6 long and open at both ends, with a rippled skin.
[[nodiscard]] Geometry limb(int rings = 120, int sides = 48);

/// Five rings and four rails on that arm, with its elbow bent by `degrees` and its biceps swollen
/// to match. The rails end at the elbow's ring, which therefore creases.
[[nodiscard]] Geometry limb_curvenet(double degrees = 0);

}  // namespace sinew::examples
