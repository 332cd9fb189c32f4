#pragma once

#include <string>
#include <vector>

#include "core/wrap/wrap_quality.h"

namespace sinew {

/// The figures of a character's worst region, whose advice names each region that is over the
/// limit. None if the source is no character.
[[nodiscard]] std::vector<Figure> region_figures(const WrapSide& source, const WrapSide& target,
                                                 const WrapOutcome& outcome, double stiffness);

/// The names of the regions with a limb or digits that the target lacks, as a list in words.
[[nodiscard]] std::string spare_regions(const WrapSide& source, const PlacedSource& placed);

}  // namespace sinew
