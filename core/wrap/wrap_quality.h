#pragma once

#include <vector>

#include "core/geometry/report.h"
#include "core/wrap/placed_source.h"

namespace sinew {

/// What a wrap did, in the target's space. Nothing is owned.
struct WrapOutcome {
  const PlacedSource& placed;
  const Positions& wrapped;                           ///< Where the skin's vertices ended.
  const std::vector<std::pair<int, int>>& crossings;  ///< New ones, of the skin's triangles.
  double folded_share;              ///< Of those triangles, before they were untangled.
  const PointPairs& landmarks;      ///< From where they ended to where they should have.
  const ClosestPointQuery& target;  ///< Without its masked faces.
  double diagonal;                  ///< Of the whole target.
};

/// The figures that tell a good wrap from a bad one. Lengths are shares of the diagonal.
[[nodiscard]] std::vector<Figure> wrap_figures(const WrapOutcome& outcome,
                                               const WrapOptions& options);

}  // namespace sinew
