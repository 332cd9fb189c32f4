#pragma once

#include <stop_token>

#include "core/spatial/crossings.h"
#include "core/tail/controls.h"

namespace sinew::tail {

/// Between different feathers, which their faces' "id" tells apart. Throws InputError without it.
[[nodiscard]] Crossings feather_crossings(const Geometry& feathers,
                                          const std::stop_token& stop = {});

/// Checks the result itself, by exact tests. Reports its `feather_crossings` as "crossings",
/// "robe_crossings" unless `robe` is null, and "ground_depth" unless `ground` is.
void measure_tail(const Geometry& feathers, const Crossings& crossings, const Geometry* robe,
                  const Obstacle* ground, Report& report, const std::stop_token& stop = {});

}  // namespace sinew::tail
