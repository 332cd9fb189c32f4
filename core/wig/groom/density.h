#pragma once

#include "core/geometry/texture.h"
#include "core/wig/scalp.h"

namespace sinew {

/// Throws InputError, naming the map, unless `head` has UVs.
void require_uvs(const Head& head, const Image& map);

/// Repaints a map from the source's UVs in the target's own, as a grey picture of the same size.
/// It is black off the scalp. Throws InputError unless both heads have UVs.
[[nodiscard]] Image transfer_map(const Image& map, const Head& source, const Head& target,
                                 const Scalp& scalp, const ScalpPose& pose);

}  // namespace sinew
