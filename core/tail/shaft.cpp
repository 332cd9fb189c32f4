#include "core/tail/shaft.h"

namespace sinew::tail {

Shaft::Shaft(const Sheet& sheet, const Lane& lane, const Feather& feather, const Clone& clone,
             float size)
    : sheet_(sheet), lane_(lane), size_(size), width_(size * clone.width) {
  constexpr float kLastRow = kRows - 3;
  const float chord = size * clone.length / Feather::kSamples;
  Eigen::Array4f from = middle(0, size * feather.shaft_bow[0]);
  float stride = chord * kSegments;
  for (int k = 1; k <= Feather::kSamples; ++k) {
    // The stride of the step before is nearly right, and one correction leaves next to no error.
    const auto reach = [&] {
      return middle(std::min(rows_[k - 1] + stride, kLastRow), size * feather.shaft_bow[k]);
    };
    stride *= std::clamp(chord / ((reach() - from).matrix().norm() + 1e-20F), 0.5F, 2.0F);
    rows_[k] = std::min(rows_[k - 1] + stride, kLastRow);
    shortfall_ += (1 - (rows_[k] - rows_[k - 1]) / stride) / Feather::kSamples;
    from = reach();
  }
}

[[gnu::flatten]] Eigen::Array4f Shaft::middle(float row, float bow) const {
  const Span span(row, kRows);
  const Eigen::Array4f own = span.blend(lane_.rows.data());
  return sheet_.point(span, own[kOffset] / own[kRowWidth], own[kHeight] + own[kBow] * bow);
}

[[gnu::flatten]] void Shaft::place(const Eigen::Matrix3Xf& places,
                                   Eigen::Array4Xf& positions) const {
  positions.resize(4, places.cols());
  // Most feathers list their points row by row, and a row's points share their place on the lane.
  for (Eigen::Index p = 0; p < places.cols();) {
    const float along = places(0, p);
    const float sample = along * Feather::kSamples;
    const int k = std::min(static_cast<int>(sample), Feather::kSamples - 1);
    const Span span(rows_[k] + (sample - static_cast<float>(k)) * (rows_[k + 1] - rows_[k]), kRows);
    const Eigen::Array4f own = span.blend(lane_.rows.data());
    const float per_width = 1 / own[kRowWidth];
    do {
      const float offset = places(1, p) * width_;
      positions.col(p) =
          sheet_.point(span, (own[kOffset] + offset) * per_width,
                       own[kHeight] + lane_.tilt * offset + own[kBow] * size_ * places(2, p));
      ++p;
    } while (p < places.cols() && places(0, p) == along);
  }
}

}  // namespace sinew::tail
