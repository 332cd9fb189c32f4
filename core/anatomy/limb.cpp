#include "core/anatomy/limb.h"

#include <algorithm>

#include "core/base/scalar.h"

namespace sinew {

Polyline::Polyline(std::vector<Vec3> places)
    : places_(std::move(places)), distances_(places_.size()) {
  for (std::size_t k = 1; k < places_.size(); ++k)
    distances_[k] = distances_[k - 1] + (places_[k] - places_[k - 1]).norm();
}

Vec3 Polyline::at(double distance) const {
  const auto next = std::ranges::upper_bound(distances_, distance) - distances_.begin();
  if (next == 0) return places_.front();
  if (next == std::ssize(places_)) return places_.back();
  return places_[next] +
         (distances_[next] - distance) * (places_[next - 1] - places_[next]).normalized();
}

double Polyline::gap_to(const Vec3& position) const {
  double gap = (position - places_[0]).norm();
  for (std::size_t k = 1; k < places_.size(); ++k) {
    const Vec3 along = (places_[k - 1] - places_[k]).normalized();
    const Vec3 offset = position - places_[k];
    const double ahead = std::clamp(offset.dot(along), 0.0, distances_[k] - distances_[k - 1]);
    gap = std::min(gap, (offset - ahead * along).norm());
  }
  return gap;
}

double Polyline::girth(const Solid& solid, double from, double to) const {
  constexpr int kSteps = 14;
  std::vector<double> depths(kSteps + 1);
  for (int k = 0; k <= kSteps; ++k)
    depths[k] = solid.depth_at(at(length() * std::lerp(from, to, 1.0 * k / kSteps)));
  return std::max(percentile(std::move(depths), 0.5), solid.voxel() / 2);
}

}  // namespace sinew
