#pragma once

#include "core/wig/head.h"

namespace sinew {

/// The ellipsoid that stands for a cranium, without its ears, horns, snout and neck.
class Cranium {
 public:
  /// Keeps a reference to `head`, which is taken to be held along `axes`.
  Cranium(const Head& head, const Axes& axes);

  /// From side to side.
  [[nodiscard]] double width() const { return 2 * radii_.x(); }

  /// To and from the space in which it is the unit sphere, Y up and facing +Z.
  [[nodiscard]] Vec3 to_sphere(const Vec3& position) const {
    return (rotation_.transpose() * (position - centre_)).cwiseQuotient(radii_);
  }
  [[nodiscard]] Vec3 from_sphere(const Vec3& place) const {
    return centre_ + rotation_ * place.cwiseProduct(radii_);
  }

  /// Where the skin is in a direction of the sphere's space. Nothing where a horn, a snout or a
  /// neck leaves the cranium.
  [[nodiscard]] std::optional<Vec3> skin_toward(const Vec3& direction) const;

 private:
  [[nodiscard]] double reach_along(const Vec3& direction) const;

  const Head& head_;
  Mat3 rotation_;
  Vec3 centre_;
  Vec3 radii_;
};

}  // namespace sinew
