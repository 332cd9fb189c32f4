#pragma once

#include "core/geometry/nurbs.h"

namespace sinew {

/// One mesh of all the surfaces, each named by its faces' "object". The topology depends only on
/// the orders and knots, so it is the same in every pose; seams and poles are not welded.
[[nodiscard]] Geometry tessellate(const Nurbs& nurbs);

}  // namespace sinew
