#pragma once

#include <stop_token>

#include "core/geometry/geometry.h"

namespace sinew {

struct ShellOptions {
  /// About how many vertices the shell gets, from 200 to 10,000. More let locks move apart, and
  /// cost more time in every pose.
  int vertices = 1100;
};

/// A closed, outward-facing triangle mesh around all of `hair`, which is curves or cards. It
/// overlaps the head on purpose: the part inside is what holds it on. `scalp_size` bounds how
/// fine it gets. Throws InputError if an option is out of range.
[[nodiscard]] Geometry build_shell(const Geometry& hair, double scalp_size,
                                   const ShellOptions& options = {},
                                   const std::stop_token& stop = {});

}  // namespace sinew
