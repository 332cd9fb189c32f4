#include "core/wig/fit/radial_fit.h"

#include <algorithm>

#include "core/base/scalar.h"
#include "core/wig/cranium.h"

namespace sinew {
namespace {

/// A place further than this from the source's cranium, in its radii, is on the body.
constexpr double kFarthestOnCranium = 1.7;
constexpr double kClimbStep = 4 * kDegree;
/// A place climbs no nearer the top than this share of the way that it was from there.
constexpr double kLeastPolarShare = 0.3;
/// How far under the middle of a person's cranium the eyes are seen, if a head shows none.
constexpr double kUsualEyePitch = -15 * kDegree;
/// The eyes are over a snout, so a fringe clears one that is higher than this.
constexpr double kHighestNose = -15 * kDegree;
constexpr double kMostTiltForEyes = 30 * kDegree;

std::optional<double> eye_pitch(const Head& head, const Cranium& cranium) {
  const auto left = head.anatomy().landmark("left_eye");
  const auto right = head.anatomy().landmark("right_eye");
  if (!left || !right) return std::nullopt;
  const Vec3 middle = cranium.to_sphere((*left + *right) / 2);
  return std::atan2(middle.y(), std::max(middle.z(), 0.7));
}

/// Of the upper side of a snout or a beak. Straight down if there is none.
double snout_pitch(const Cranium& cranium) {
  double pitch = -60 * kDegree;
  const auto is_clear = [&] { return cranium.skin_toward({0, std::sin(pitch), std::cos(pitch)}); };
  while (pitch < 0 && is_clear()) pitch += kClimbStep;
  if (is_clear()) return -90 * kDegree;
  while (pitch < 30 * kDegree && !is_clear()) pitch += kClimbStep;
  return pitch;
}

}  // namespace

Positions radial_fit(const Head& source, const Positions& places, const Head& target) {
  const Cranium from(source, source.axes());
  const Cranium to(target, target.axes());
  // A fringe keeps its distance from the eyes, however high they are set.
  const double old_eyes = eye_pitch(source, from).value_or(kUsualEyePitch);
  const double wanted = std::max(eye_pitch(target, to).value_or(old_eyes) - old_eyes,
                                 snout_pitch(to) - std::max(snout_pitch(from), kHighestNose));
  const double tilt = std::clamp(wanted, 0.0, kMostTiltForEyes);
  Positions result = places;
  for (auto place : result.colwise()) {
    const Vec3 on_sphere = from.to_sphere(place);
    const Vec3 direction =
        Eigen::AngleAxisd(-tilt * (1 + on_sphere.normalized().z()) / 2, Vec3::UnitX()) *
        on_sphere.normalized();
    place = to.from_sphere(on_sphere.norm() * direction);
    if (on_sphere.norm() > kFarthestOnCranium) continue;
    const Vec3 upward = unit_across(direction, Vec3::UnitY());
    const double most = (1 - kLeastPolarShare) * std::acos(std::clamp(direction.y(), -1.0, 1.0));
    for (int step = 0; step * kClimbStep <= most; ++step) {
      const double angle = step * kClimbStep;
      if (const auto skin =
              to.skin_toward(std::cos(angle) * direction + std::sin(angle) * upward)) {
        place = *skin;
        break;
      }
    }
  }
  return result;
}

}  // namespace sinew
