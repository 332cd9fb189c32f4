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

/// Takes a net that an artist edited on one target to a remodelled one. `before` and `after` are
/// one automatic fit, to the old target and to the new. If they are equal, so are the nets.
/// Throws InputError if a knot then lies far off `target`.
[[nodiscard]] Geometry carry_curvenet(const Geometry& edited, const Geometry& before,
                                      const Geometry& after, const Head& target);

}  // namespace sinew
