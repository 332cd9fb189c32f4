#pragma once

#include <Eigen/Geometry>

#include "core/base/scalar.h"
#include "core/geometry/geometry.h"

namespace sinew {

/// A rotation, a uniform scale and a translation.
struct Similarity {
  Mat3 rotation = Mat3::Identity();
  double scale = 1;
  Vec3 translation = Vec3::Zero();

  [[nodiscard]] Vec3 operator()(const Vec3& position) const {
    return scale * (rotation * position) + translation;
  }
  [[nodiscard]] Positions apply(const Positions& positions) const;
  [[nodiscard]] Similarity inverse() const;
  /// The composition that applies `first`, and then this.
  [[nodiscard]] Similarity operator*(const Similarity& first) const;
};

/// The rotation nearest to `matrix`, by SVD. For a sum of products b aᵀ, it solves the orthogonal
/// Procrustes problem of turning each a onto its b.
[[nodiscard]] Mat3 nearest_rotation(const Mat3& matrix);

/// The smallest rotation that turns one unit vector onto another.
[[nodiscard]] Mat3 rotation_between(const Vec3& from, const Vec3& to);

[[nodiscard]] double rotation_degrees(const Mat3& rotation);

/// What every `rotate` means: degrees about X, then Y, then Z.
[[nodiscard]] inline Eigen::Quaterniond rotation_from_degrees(const Vec3& degrees) {
  const auto about = [&](int axis) {
    return Eigen::AngleAxisd(degrees[axis] * kDegree, Vec3::Unit(axis));
  };
  return about(2) * about(1) * about(0);
}

/// The unit vector perpendicular to the unit `tangent` that is nearest `direction`.
[[nodiscard]] inline Vec3 unit_across(const Vec3& tangent, const Vec3& direction) {
  const Vec3 across = direction - direction.dot(tangent) * tangent;
  return across.squaredNorm() > 1e-16 * direction.squaredNorm() ? across.normalized()
                                                                : tangent.unitOrthogonal();
}

/// Procrustes analysis: the similarity that best takes `from` to `to`. Its scale is the ratio of
/// their RMS spreads, so a poor match does not shrink it. Empty `weights` are equal. Collinear
/// points get the smallest rotation that fits.
[[nodiscard]] Similarity fit_similarity(const Positions& from, const Positions& to,
                                        const Eigen::VectorXd& weights = {});

}  // namespace sinew
