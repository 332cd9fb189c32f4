#pragma once

#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"
#include "core/wrap/similarity_icp.h"

namespace sinew {

/// How a source head lies on a target's.
struct HeadAlignment {
  Axes axes;  ///< Those that it started from.
  Alignment alignment;
  double face_mismatch = 1;  ///< Of the face and the ears alone. Any ball matches a scalp.

  /// Whether the two heads are of one kind, so that their surfaces can be matched.
  [[nodiscard]] bool is_alike() const;
};

/// `samples` is `source`, of unit width at the origin, Y up and facing +Z. It is laid on the
/// target's skull as the anatomy has it and, if that matches badly, in each way that was not ruled
/// out.
[[nodiscard]] HeadAlignment align_head(const SurfaceSamples& samples, const Head& source,
                                       const Head& target, const std::stop_token& stop);

/// The figure "head_mismatch", and the doubts of the anatomy that a good match does not settle.
[[nodiscard]] Report judge_head_alignment(const HeadAlignment& head_alignment, const Head& source,
                                          const Head& target);

}  // namespace sinew
