#pragma once

#include "core/geometry/geometry.h"
#include "core/geometry/image.h"

// Generated characters, so that Sinew can be tried with no assets. Metres, Y up, facing +Z.
namespace sinew::examples {

struct BustShape {
  Vec3 proportions = Vec3::Ones();  ///< Width, height and depth, against an ordinary head.
  double jaw = 1;                   ///< Width of the cheeks, against an ordinary head.
  double ears = 1;                  ///< How far they stand out.
  int rings = 110;                  ///< Rows of faces, from the crown to the chest.
  int sides = 96;
};

/// A head on its shoulders, in quads, open at the bottom. Its UVs run round from the back, and up.
[[nodiscard]] Geometry bust(const BustShape& shape = {});

/// A density map for that cut, in the default bust's UVs.
[[nodiscard]] Image bob_density();

/// A chin-length cut with a fringe, groomed on the default bust.
[[nodiscard]] Geometry bob(int strands, int points_per_strand = 20);

}  // namespace sinew::examples
