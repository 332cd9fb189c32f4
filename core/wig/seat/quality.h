#pragma once

#include <vector>

#include "core/geometry/report.h"
#include "core/wig/roots.h"

namespace sinew {

struct Quality {
  Report report;  ///< The figures that docs/wigs.md defines.
  /// The points that went into the target by more than the limit, and were not so deep before.
  std::vector<int> buried_points;
};

/// Compares `refitted` on `target` with the same `hair` on `source`. It looks at the result alone,
/// so it can judge a refit made in any way.
[[nodiscard]] Quality measure_refit(const Geometry& hair, const Roots& roots, const Head& source,
                                    const Geometry& refitted, const Head& target);

}  // namespace sinew
