#pragma once

#include <optional>

#include "core/geometry/geometry.h"

// A strand is a smooth spine, and the coils, waves or kinks about it. Spines can be averaged.
// Coils cannot, since those of neighbours are out of step, and would cancel.
namespace sinew {

using StrandView = Eigen::Ref<const Points>;

/// `count` even points over a share of the smooth curve through a strand's points, which keeps the
/// girth of a coil. Past 1, it runs on along the last segment.
[[nodiscard]] Points smoothly_resampled(const StrandView& strand, int count, double share = 1);

/// The fewest even points that keep its shape, from `least` to `most`. Nothing if it needs more.
[[nodiscard]] std::optional<int> points_to_follow(const StrandView& strand, int least, int most);

/// A strand of even points, averaged over `reach`, a share of its length. Its ends stay.
[[nodiscard]] Points spine_of(const StrandView& strand, float reach);

/// The least reach that takes the coils out of a strand of even points. Zero if it has none.
[[nodiscard]] float coil_reach(const StrandView& strand);

[[nodiscard]] double length_of(const StrandView& strand);

}  // namespace sinew
