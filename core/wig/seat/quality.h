#pragma once

#include <vector>

#include "core/geometry/report.h"
#include "core/wig/collider.h"
#include "core/wig/roots.h"

namespace sinew {

struct Quality {
  Report report;  ///< The figures that docs/wigs.md defines.
  /// The points that went into the target by more than the limit, and were not so deep before.
  std::vector<int> buried_points;
};

/// One layer before and after a refit. None of it is owned.
struct RefittedLayer {
  const Geometry& hair;  ///< On the source.
  const Roots& roots;
  const Geometry& refitted;
  /// The rest of the groom, which may cover what this layer leaves bare.
  std::vector<const Geometry*> others;
  std::vector<const Geometry*> refitted_others;
};

/// It looks at the result alone, so it can judge a refit made in any way.
[[nodiscard]] Quality measure_refit(const RefittedLayer& layer, const Head& source,
                                    const Head& target, const Collider& collider);

}  // namespace sinew
