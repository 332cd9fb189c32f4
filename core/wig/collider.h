#pragma once

#include <vector>

#include "core/wig/head.h"

namespace sinew {

/// All that hair must stay out of: a character's skin, what it wears, and the ground. Its pieces
/// may overlap and be open.
class Collider {
 public:
  explicit Collider(const Head& head);

  [[nodiscard]] const ClosestPointQuery& skin() const { return skin_; }
  [[nodiscard]] bool is_skin_alone() const { return obstacles_.empty(); }

  /// On the piece that a position is nearest to, or deepest in. Its triangle is that piece's own.
  [[nodiscard]] SurfacePoint closest(const Vec3& position) const;

  /// The ground stops no ray.
  [[nodiscard]] std::optional<RayHit> trace(const Vec3& from, const Vec3& direction,
                                            double reach) const;
  [[nodiscard]] bool is_blocked(const Vec3& from, const Vec3& direction, double reach) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Obstacle {
    ClosestPointQuery surface;
    Eigen::AlignedBox3d box;
    double greatest_depth;  // Behind an open piece, there is no inside further back than this.
  };

  ClosestPointQuery skin_;
  RayCaster skin_rays_;
  std::vector<Obstacle> obstacles_;
  std::optional<RayCaster> obstacle_rays_;
  Vec3 up_;
  double ground_;
};

}  // namespace sinew
