#pragma once

#include <optional>

#include "core/geometry/geometry.h"

// A strand is a smooth spine, and the coils, waves or kinks about it. Spines can be averaged.
// Coils cannot, since those of neighbours are out of step, and would cancel.
namespace sinew {

using StrandView = Eigen::Ref<const Points>;

/// Resamples the first `share` of a strand to `count` evenly spaced points, by cubic Hermite
/// interpolation, which keeps a coil's radius. A share over 1 extends the last segment.
[[nodiscard]] Points smoothly_resampled(const StrandView& strand, int count, double share = 1);

/// The fewest evenly spaced points, from `least` to `most`, that keep a strand's shape. Nothing if
/// it needs more.
[[nodiscard]] std::optional<int> points_to_follow(const StrandView& strand, int least, int most);

/// Smooths a strand of evenly spaced points with a near-Gaussian filter. `reach` is the filter's
/// half-width, as a share of the strand's length. The ends stay fixed.
[[nodiscard]] Points spine_of(const StrandView& strand, float reach);

/// The least `reach` with which `spine_of` removes a strand's coils. Zero if it has none.
[[nodiscard]] float coil_reach(const StrandView& strand);

[[nodiscard]] double length_of(const StrandView& strand);

}  // namespace sinew
