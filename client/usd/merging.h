#pragma once

#include <vector>

#include "core/geometry/geometry.h"

namespace sinew::usd {

/// Prims of one kind as one geometry, in order. Each `source` is a prim's path, which gives the
/// "object" attribute.
[[nodiscard]] Geometry merged(std::vector<Geometry> parts);

}  // namespace sinew::usd
