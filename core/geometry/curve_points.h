#pragma once

#include "core/geometry/geometry.h"

namespace sinew {

/// The same curves, with each control point moved onto the curve that it shapes. Counts, order and
/// attributes stay as they are. A B-spline keeps its ends.
[[nodiscard]] Geometry as_polylines(const Geometry& curves);

}  // namespace sinew
