#pragma once

#include "core/wrap/surface_samples.h"

namespace sinew {

struct Alignment {
  Similarity frame;  ///< Takes the cloud onto the surface.
  /// From 0 for a perfect match to 1 for none. Distances count relative to the placed cloud's own
  /// size, so shrinking it gains nothing.
  double mismatch = 1;
};

/// Slides, turns and scales a cloud of about unit size onto a surface, from the placement `start`.
/// The cloud may stretch along its axes while it is judged, since proportions differ. It is drawn
/// towards the rotation `upright`, as a round shape would otherwise spin freely.
/// It stops early once it is at rest, or if a few rounds leave the mismatch over `hopeless`.
[[nodiscard]] Alignment similarity_icp(const SurfaceSamples& cloud,
                                       const ClosestPointQuery& surface, const Similarity& start,
                                       const Mat3& upright, int rounds, double hopeless = HUGE_VAL);

}  // namespace sinew
