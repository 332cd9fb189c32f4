#pragma once

#include <stop_token>

#include "core/tail/controls.h"

namespace sinew::tail {

/// Checks the result itself, by exact tests. Reports "crossings" between feathers, which their
/// faces' "id" tells apart, "robe_crossings" unless `robe` is null, and "ground_depth" unless
/// `ground` is. Returns the places of some crossings.
[[nodiscard]] Geometry measure_tail(const Geometry& feathers, const Geometry* robe,
                                    const Obstacle* ground, Report& report,
                                    const std::stop_token& stop = {});

}  // namespace sinew::tail
