#pragma once

#include <Eigen/Geometry>

#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/geometry/geometry.h"

namespace sinew::tail {

/// Its X runs across the tail, its Y out of the tail's face, and its Z along a spoke.
using Rotation = Eigen::Quaterniond;

/// The exponential map: the rotation about `vector`, by its length in radians.
inline Rotation rotation_exp(const Vec3& vector) {
  const double angle = vector.norm();
  const double sine = std::sin(angle / 2);  // Beside the cosine, so that one call gives both.
  const double cosine = std::cos(angle / 2);
  const double scale = angle > 1e-9 ? sine / angle : 0.5;
  return {cosine, scale * vector.x(), scale * vector.y(), scale * vector.z()};
}

/// The logarithmic map: the shortest rotation vector that gives `turn`.
inline Vec3 rotation_log(const Rotation& turn) {
  const Eigen::AngleAxisd own(turn);
  return own.angle() * own.axis();
}

constexpr double fade_in(double x) { return 1 - fade_out(x); }

/// At least max(0, x), and equal to that beyond `width` of zero.
template <class Number>
constexpr Number soft_positive(Number x, Number width) {
  return x > width ? x : x < -width ? 0 : (x + width) * (x + width) / (4 * width);
}

}  // namespace sinew::tail
