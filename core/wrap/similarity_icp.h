#pragma once

#include "core/wrap/surface_samples.h"

namespace sinew {

struct Alignment {
  Similarity frame;  ///< Takes the samples onto the surface.
  /// From 0 for a perfect match to 1 for none. Distances are relative to the size of the placed
  /// samples, so shrinking them gains nothing.
  double mismatch = 1;
  Eigen::VectorXd mismatches;  ///< Of each sample.
};

/// Point-to-plane ICP for the similarity that takes samples of about unit size onto a surface, from
/// `start`. They may stretch along their axes while they are judged, since proportions differ. The
/// rotation is regularised towards `upright`, as a round shape would otherwise spin freely.
/// It stops early once it converges, or if a few rounds leave the mismatch over `hopeless`.
[[nodiscard]] Alignment similarity_icp(const SurfaceSamples& samples,
                                       const ClosestPointQuery& surface, const Similarity& start,
                                       const Mat3& upright, int rounds, double hopeless = HUGE_VAL);

}  // namespace sinew
