#pragma once

#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"
#include "core/wrap/similarity_icp.h"

namespace sinew {

/// Where a head is on a target, and how it is held.
struct HeadAlignment {
  Axes axes;
  Alignment alignment;
  double handicap = 1;  ///< Against a place or a facing that is unlikely.

  [[nodiscard]] double cost() const { return alignment.mismatch * handicap; }
};

/// `samples` is a head of unit width at the origin, Y up and facing +Z. The target is tried on its
/// back, side and head too, but only if it matches badly as it stands.
[[nodiscard]] HeadAlignment align_head(const SurfaceSamples& samples, const Head& target,
                                       const std::stop_token& stop);

/// The figure "head_mismatch", and warnings if the match is doubtful or the axes are not the stated
/// ones.
[[nodiscard]] Report judge_head_alignment(const HeadAlignment& head_alignment, const Head& source,
                                          const Head& target);

}  // namespace sinew
