#pragma once

#include <functional>
#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"

namespace sinew {

/// What an artist can give to steer a fit. None of it is owned.
struct FitHints {
  /// Landmarks on the source: at least three, not in a line. See `match_landmarks`.
  const Geometry* source_landmarks = nullptr;
  /// The same landmarks on the target. Give both sets or neither.
  const Geometry* target_landmarks = nullptr;
  const Geometry* target_scalp = nullptr;  ///< The faces of the target where hair should grow.
};

/// What a HeadFit has found.
struct HeadMap {
  Similarity source_frame;
  Similarity target_frame;
  Axes axes;
  Report report;
  std::function<Positions(const Positions& places, const Head& source, const Head& target)> move;
  bool is_dense = false;            ///< It is as good between the knots as it is at them.
  std::size_t byte_size = 1 << 13;  ///< A warp has about this many.
};

/// A map from a source head to the matching places of a target, whatever its connectivity, size and
/// place. The heads are aligned by similarity ICP or by landmarks, and then registered by an RBF
/// warp, which is pinned at the features of their faces if both have one.
class HeadFit {
 public:
  /// `scalp` is the part of the source that matters most.
  HeadFit(const Head& source, const Geometry& scalp, const Head& target, const FitHints& hints = {},
          const std::stop_token& stop = {});

  /// The figure "head_mismatch", and a warning if the fit is in doubt.
  [[nodiscard]] const Report& report() const { return map_.report; }

  /// The same net, on the target and in its space. The heads are those that were fitted.
  [[nodiscard]] Geometry curvenet(const Geometry& net, const Head& source,
                                  const Head& target) const;
  /// The same for the scalp. It has no points if the map is good only at a few knots.
  [[nodiscard]] Geometry scalp(const Geometry& rest, const Head& source, const Head& target) const;

  [[nodiscard]] std::size_t byte_size() const { return map_.byte_size; }

 private:
  HeadMap map_;
};

}  // namespace sinew
