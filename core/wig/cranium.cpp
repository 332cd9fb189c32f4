#include "core/wig/cranium.h"

#include <algorithm>
#include <numbers>

#include "core/base/scalar.h"

namespace sinew {
namespace {

constexpr int kCraniumRounds = 3;
/// The half angle of the cone of rays that measures one reach, and how many there are.
constexpr double kConeAngle = 25 * kDegree;
constexpr int kConeRays = 8;
/// The quantile of their reaches that is taken. Horns and ears only ever lengthen a ray.
constexpr double kReachQuantile = 0.4;
/// The most that a cranium is high and long from its centre, in its half width.
constexpr double kTallestCranium = 1.25;
constexpr double kLongestCranium = 1.4;
/// Skin that is further out than this, in the sphere's space, is not on the cranium.
constexpr double kFarthestScalp = 1.5;

}  // namespace

Cranium::Cranium(const Head& head, const Axes& axes)
    : head_(head),
      rotation_(axes.rotation()),
      centre_(head.centre()),
      radii_(Vec3::Constant(head.width() / 2)) {
  for (int round = 0; round < kCraniumRounds; ++round) {
    const double left = reach_along(rotation_.col(0));
    const double right = reach_along(-rotation_.col(0));
    const double half_width = std::min((left + right) / 2, kLongestCranium * head.width() / 2);
    const double top = reach_along(rotation_.col(1));
    // Where a snout or a neck runs on, the cranium is taken to be round.
    const auto length_along = [&](const Vec3& direction) {
      const double reach = reach_along(direction) / half_width;
      return half_width *
             std::lerp(std::min(reach, 1.0), reach, fade_out((reach - kLongestCranium) / 0.4));
    };
    const double front = length_along(rotation_.col(2));
    const double back = length_along(-rotation_.col(2));
    radii_ = {half_width, std::min(top, kTallestCranium * half_width), (front + back) / 2};
    const double rise = std::min(top - radii_.y(), half_width / 3);
    centre_ += rotation_ * Vec3(0, rise, (front - back) / 2);
    radii_.y() = top - rise;
  }
}

double Cranium::reach_along(const Vec3& direction) const {
  const Vec3 across = unit_across(direction, rotation_.col(1) + 0.1 * rotation_.col(2));
  std::vector<double> reaches;
  for (int k = 0; k <= kConeRays; ++k) {
    const Eigen::AngleAxisd about(2 * std::numbers::pi * k / kConeRays, direction);
    const double angle = k == kConeRays ? 0 : kConeAngle;
    const Vec3 ray = std::cos(angle) * direction + std::sin(angle) * (about * across);
    // Eye sockets and the bag of a mouth lie deeper than this.
    const double start = 0.25 * head_.width();
    if (const auto hit = head_.rays().trace(centre_ + start * ray, ray, 1.5 * head_.width()))
      reaches.push_back(start + hit->distance);
  }
  return reaches.empty() ? head_.width() / 2 : percentile(std::move(reaches), kReachQuantile);
}

std::optional<Vec3> Cranium::skin_toward(const Vec3& direction) const {
  const Vec3 ray = from_sphere(direction) - centre_;
  const auto hit =
      head_.rays().trace(centre_ + ray / 2, ray.normalized(), (kFarthestScalp - 0.5) * ray.norm());
  if (!hit) return std::nullopt;
  return centre_ + ray / 2 + hit->distance * ray.normalized();
}

}  // namespace sinew
