#pragma once

#include "core/geometry/image.h"
#include "core/wig/scalp.h"

namespace sinew {

/// A map's brightness from 0 to 1, filtered. V runs up the picture, and UVs repeat outside 0 to 1.
[[nodiscard]] double sample_map(const Image& map, const Eigen::Vector2d& uv);

/// Throws InputError, naming the map, unless `head` has UVs.
void require_uvs(const Head& head, const Image& map);

/// Repaints a map from the source's UVs in the target's own, as a grey picture of the same size.
/// It is black off the scalp. Throws InputError unless both heads have UVs.
[[nodiscard]] Image transfer_map(const Image& map, const Head& source, const Head& target,
                                 const Scalp& scalp, const ScalpPose& pose);

}  // namespace sinew
