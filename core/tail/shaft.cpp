#include "core/tail/shaft.h"

namespace sinew::tail {

Shaft::Shaft(const Sheet& sheet, const Lane& lane, const Feather& feather, const Clone& clone,
             float size)
    : sheet_(sheet), lane_(lane), size_(size), width_(size * clone.width) {
  constexpr float kLastRow = kRows - 3;
  const float chord = size * clone.length / Feather::kSamples;
  Eigen::Array4f from = on_lane(0, 0, size * feather.shaft_bow[0]);
  float stride = chord * kSegments;
  for (int k = 1; k <= Feather::kSamples; ++k) {
    // The stride of the step before is nearly right, and one correction leaves next to no error.
    const auto reach = [&] {
      return on_lane(std::min(rows_[k - 1] + stride, kLastRow), 0, size * feather.shaft_bow[k]);
    };
    stride *= std::clamp(chord / ((reach() - from).matrix().norm() + 1e-20F), 0.5F, 2.0F);
    rows_[k] = std::min(rows_[k - 1] + stride, kLastRow);
    shortfall_ += (1 - (rows_[k] - rows_[k - 1]) / stride) / Feather::kSamples;
    from = reach();
  }
}

}  // namespace sinew::tail
