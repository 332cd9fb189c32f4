#pragma once

#include <string>

#include "core/wig/head.h"

namespace sinew {

/// The change of units, axes or handedness that would put `hair` on `head`, with the options that
/// make it, as a sentence. Empty if none fits far better than the hair does as it is. With
/// `may_move`, the hair may have been shifted too.
[[nodiscard]] std::string diagnose_transform(const Geometry& hair, const Head& head, bool may_move);

}  // namespace sinew
