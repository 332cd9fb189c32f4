#pragma once

#include <stop_token>

#include "core/geometry/geometry.h"
#include "core/parameters/wig.h"

namespace sinew {

struct ShellOptions {
  int vertices = parameters::BuildShell::kVertexCount.default_value;
};

/// A closed, outward-facing triangle mesh around all of `hair`, which is curves or cards. It
/// overlaps the head on purpose: the part inside is what holds it on. `scalp_size` bounds how
/// fine it gets. Throws InputError if an option is out of range.
[[nodiscard]] Geometry build_shell(const Geometry& hair, double scalp_size,
                                   const ShellOptions& options = {},
                                   const std::stop_token& stop = {});

}  // namespace sinew
