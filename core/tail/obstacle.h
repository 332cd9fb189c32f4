#pragma once

#include <optional>

#include "core/spatial/closest_point.h"

namespace sinew::tail {

/// A plane or a mesh that the tail stays on one side of. Immutable.
class Obstacle {
 public:
  Obstacle(const Vec3& point, const Vec3& normal);
  /// A closed mesh's free side is its outside. An open one's is that which faces `free` the most.
  Obstacle(const Geometry& mesh, const Vec3& free);

  struct Contact {
    double distance;  ///< Negative on the wrong side.
    Vec3 normal;
  };
  [[nodiscard]] Contact contact(const Vec3& position) const;

  [[nodiscard]] std::size_t byte_size() const { return surface_ ? surface_->byte_size() : 0; }

 private:
  Vec3 point_ = Vec3::Zero();
  Vec3 normal_ = Vec3::UnitY();
  std::optional<ClosestPointQuery> surface_;
};

}  // namespace sinew::tail
