#pragma once

#include <vector>

#include "core/geometry/geometry.h"

namespace sinew::usd {

/// Prims of one kind as one geometry, in order. Each has its path, and is given an "object" label
/// of its own.
[[nodiscard]] Geometry merged(std::vector<Geometry> parts);

}  // namespace sinew::usd
