#pragma once

#include <vector>

#include "core/creature/muscle/surface.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// What pushes muscles aside at one time. A push is continuous in the pose, unless a muscle is
/// pierced.
class MuscleColliders {
 public:
  /// Throws InputError for anything but a mesh, or points with a "radius".
  explicit MuscleColliders(const std::vector<const Geometry*>& colliders);

  [[nodiscard]] bool empty() const { return surfaces_.empty() && balls_.empty(); }

  /// Moves the inner rings out, and their neighbours with them. A ring goes no further than it is
  /// from the nearer end, since ends are often inside bones.
  void push(MuscleRings& rings) const;

  /// Whether the belly runs through the middle of a collider, or behind an open border, so that no
  /// side is the right one to push it to.
  [[nodiscard]] bool pierce(const MuscleRings& rings) const;

 private:
  struct Ball {
    Vec3 centre;
    double radius;
  };

  [[nodiscard]] Vec3 pushed(Vec3 centre, const Vec3& up, const Vec3& side,
                            const std::vector<Ball>& balls) const;

  std::vector<ClosestPointQuery> surfaces_;
  std::vector<Ball> balls_;
};

}  // namespace sinew
