#pragma once

#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"

namespace sinew {

struct CurvenetFit {
  Geometry curvenet;  ///< The same net, on the target and in its space.
  Report report;      ///< The figure "head_mismatch", and a warning if the fit is in doubt.
};

/// What an artist can give to steer a fit. None of it is owned.
struct FitHints {
  /// Both or neither: see `match_landmarks`. At least three, not in a line.
  const Geometry* source_landmarks = nullptr;
  const Geometry* target_landmarks = nullptr;
  const Geometry* target_scalp = nullptr;  ///< The faces of the target where hair should grow.
};

/// Moves the knots of a curvenet on `source` to the matching places of `target`, whatever its
/// connectivity, size and place. `scalp` is the part of the source that matters most.
[[nodiscard]] CurvenetFit fit_curvenet(const Head& source, const Geometry& scalp,
                                       const Geometry& curvenet, const Head& target,
                                       const FitHints& hints = {},
                                       const std::stop_token& stop = {});

}  // namespace sinew
