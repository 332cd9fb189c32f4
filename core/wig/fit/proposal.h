#pragma once

#include "core/wig/head.h"

namespace sinew {

struct Proposal {
  /// Ten knots: eight on the hairline and two on the parting, or a ladder along a crest.
  Geometry curvenet;
  /// The skin under the hair and the net, with a margin, in evenly sized triangles.
  Geometry scalp;
};

/// Places on the skin of the top third of the skull.
[[nodiscard]] Positions crown_places(const Head& head);

/// Outlines where `roots` grow on `head`. With no roots, it outlines the top of the skull.
[[nodiscard]] Proposal propose_curvenet(const Head& head, const Positions& roots);

}  // namespace sinew
