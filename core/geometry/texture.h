#pragma once

#include <Eigen/Core>

#include "core/geometry/image.h"

namespace sinew {

/// A map's brightness from 0 to 1, filtered. V runs up the picture, and UVs repeat outside 0 to 1.
[[nodiscard]] double sample_map(const Image& map, const Eigen::Vector2d& uv);

}  // namespace sinew
