#pragma once

#include "core/spatial/nearest_points.h"
#include "core/wig/head.h"

namespace sinew {

/// Presses hair down into the room between a head and what it wears on top.
class Tucker {
 public:
  /// Keeps a reference to `head`, which must have headwear.
  explicit Tucker(const Head& head);

  /// Hair well clear of the headwear stays where it is.
  [[nodiscard]] Geometry apply(const Geometry& hair) const;

 private:
  [[nodiscard]] Vec3 tucked(const Vec3& position) const;

  const Head& head_;
  Positions directions_;  // From the skull's centre.
  NearestPoints<3> nearest_directions_;
  Eigen::VectorXd rooms_;  // Over the skin, in each direction.
  double lowest_;          // The height of the headwear's lowest point, along the head's up axis.
};

}  // namespace sinew
