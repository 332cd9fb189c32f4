#pragma once

#include "core/anatomy/face/relief.h"

namespace sinew {

/// The corners, lids and brow of each eye that is a piece of its own, from the outline that it
/// shows through the `skin`. They suit a head of any shape.
[[nodiscard]] Features eyeball_features(const CleanMesh& cleaned, const Anatomy& anatomy,
                                        const RayCaster& skin);

}  // namespace sinew
