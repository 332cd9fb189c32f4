#pragma once

#include "core/geometry/nurbs.h"

namespace sinew {

/// One mesh of all the surfaces, each named by its faces' "object". The topology depends only on
/// the orders and knots, so it is the same in every pose; seams and poles are not welded.
///
/// A direction of order 2 has one step per knot span. Any other has equal steps in each span, at
/// least 32 in all and at least 2 per span. Throws InputError for a surface that is not valid, or
/// if the mesh would pass 20 million points.
[[nodiscard]] Geometry tessellate(const Nurbs& nurbs);

}  // namespace sinew
