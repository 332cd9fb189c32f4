#pragma once

#include "core/mesh/triangle_mesh.h"
#include "core/spatial/nearest_points.h"

namespace sinew {

/// Takes loose things, such as eyes and teeth, along with the skin around them.
class AffineCarrier {
 public:
  /// The skin's vertices were at `rest`, and have gone to `moved`.
  AffineCarrier(Positions rest, const Positions& moved);

  /// Moves `piece` by the least-squares affine map of the skin nearest to it.
  [[nodiscard]] Positions carry(const Positions& piece) const;

 private:
  Positions rest_;
  Positions moves_;
  Vec3 centre_;
  double size_;
  NearestPoints<3> nearest_;
};

}  // namespace sinew
