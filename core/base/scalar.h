#pragma once

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <vector>

namespace sinew {

constexpr double kDegree = std::numbers::pi / 180;

constexpr double square(double x) { return x * x; }

/// One minus smoothstep: 1 at or below zero, 0 from one on, and flat at both ends.
constexpr double fade_out(double x) {
  const double t = std::clamp(x, 0.0, 1.0);
  return 1 - t * t * (3 - 2 * t);
}

/// The value that `share` of `values` lie at or below; 0 if there are none.
inline double percentile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto rank = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  const auto nth = values.begin() + std::min(rank, std::ssize(values) - 1);
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

}  // namespace sinew
