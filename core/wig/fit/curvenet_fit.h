#pragma once

#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"

namespace sinew {

struct CurvenetFit {
  Geometry curvenet;  ///< The same net, on the target and in its space.
  /// The scalp, where the features of the faces or a shared mesh put it. Otherwise it has no
  /// points.
  Geometry scalp;
  Report report;  ///< The figure "head_mismatch", and a warning if the fit is in doubt.
};

/// What an artist can give to steer a fit. None of it is owned.
struct FitHints {
  /// Landmarks on the source: at least three, not in a line. See `match_landmarks`.
  const Geometry* source_landmarks = nullptr;
  /// The same landmarks on the target. Give both sets or neither.
  const Geometry* target_landmarks = nullptr;
  const Geometry* target_scalp = nullptr;  ///< The faces of the target where hair should grow.
};

/// Moves the knots of a curvenet on `source` to the matching places of `target`, whatever its
/// connectivity, size and place. `scalp` is the part of the source that matters most.
/// The heads are aligned by similarity ICP or by landmarks, and then registered by an RBF warp,
/// which is pinned at the features of their faces if both have one.
[[nodiscard]] CurvenetFit fit_curvenet(const Head& source, const Geometry& scalp,
                                       const Geometry& curvenet, const Head& target,
                                       const FitHints& hints = {},
                                       const std::stop_token& stop = {});

}  // namespace sinew
