#pragma once

#include "core/wig/head.h"

namespace sinew {

/// Takes places on one head to another of any shape, by their directions from the middle of the
/// cranium. A place that would fall on a horn, a snout or a neck moves up until it is on the scalp.
[[nodiscard]] Positions radial_fit(const Head& source, const Positions& places, const Head& target);

}  // namespace sinew
