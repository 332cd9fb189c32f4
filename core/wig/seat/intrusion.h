#pragma once

#include <vector>

#include "core/wig/seat/quality.h"

namespace sinew {

/// Where a refit has put hair into the target.
struct Intrusion {
  /// Those that are inside it, and were not inside the source.
  std::vector<int> buried_points;
  /// Of the roots, those under something that it wears. Their hair counts once it has come out.
  double covered_share = 0;
  /// Of the strands or faces, those that newly pass right through a part of it.
  double piercing_share = 0;
};

/// The two widths are the wig's, on the source and on the target.
[[nodiscard]] Intrusion find_intrusion(const RefittedLayer& layer, const Head& source,
                                       const Collider& collider, double old_width,
                                       double new_width);

}  // namespace sinew
