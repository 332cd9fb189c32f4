#pragma once

#include <string>
#include <vector>

#include "core/wig/head.h"

namespace sinew {

struct LandmarkPairs {
  Positions source;  ///< In the order of the source's file.
  Positions target;
  std::vector<std::string> warnings;
};

/// Pairs landmarks, which are points with a labelled "name" attribute, by name in either case. If
/// neither set has names, they pair in order. A curvenet stands for the knots of its first curve.
/// Throws InputError unless there are three pairs that are not in a line, each on its head.
[[nodiscard]] LandmarkPairs match_landmarks(const Geometry& on_source, const Head& source,
                                            const Geometry& on_target, const Head& target);

/// Throws InputError, naming `owner`, if one of `positions` is far off the skin for their spread.
void require_on_head(const Geometry& owner, const Positions& positions, const Head& head);

}  // namespace sinew
