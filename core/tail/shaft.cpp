#include "core/tail/shaft.h"

namespace sinew::tail {

VaneRows::VaneRows(const Eigen::Matrix3Xf& places)
    : sides_and_bows(Eigen::ArrayX2f::Zero(places.cols() + 3, 2)) {
  sides_and_bows.topRows(places.cols()) = places.bottomRows<2>().transpose();
  for (int end = 1; end <= places.cols(); ++end) {
    if (end < places.cols() && places(0, end) == places(0, end - 1)) continue;
    const float place = places(0, end - 1) * Feather::kSamples;
    const int sample = std::min(static_cast<int>(place), Feather::kSamples - 1);
    runs.push_back({end, sample, place - static_cast<float>(sample)});
  }
}

Shaft::Shaft(const Lane& lane, const FeatherInstance& instance, float size)
    : lane_(lane),
      size_(size),
      width_(size * instance.width),
      chord_(size * instance.length / Feather::kSamples) {}

[[gnu::flatten]] void Shaft::measure(std::span<Shaft> shafts, const Sheet& sheet,
                                     const Feather& feather) {
  constexpr float kLastRow = kRows - 3;
  const int count = static_cast<int>(shafts.size());
  std::array<float, SheetPlaces::kWidth> strides{};
  SheetPoints from;
  SheetPoints to;
  from.resize(count);
  to.resize(count);
  const auto reach = [&](int sample, SheetPoints& middles) {
    for (int k = 0; k < count; ++k) {
      Shaft& shaft = shafts[k];
      const float row = shaft.rows_[sample] =
          sample == 0 ? 0 : std::min(shaft.rows_[sample - 1] + strides[k], kLastRow);
      const Eigen::Array4f own = Span(row, kRows).blend(shaft.lane_.rows.data());
      middles.set(k, row, own[kOffset] / own[kRowWidth],
                  own[kHeight] + own[kBow] * shaft.size_ * feather.shaft_bow[sample]);
    }
    sheet.evaluate(middles);
  };
  reach(0, from);
  for (int k = 0; k < count; ++k) strides[k] = shafts[k].chord_ * kSegments;
  for (int sample = 1; sample <= Feather::kSamples; ++sample) {
    // The stride of the step before is nearly right, and one correction leaves next to no error.
    reach(sample, to);
    for (int k = 0; k < count; ++k) {
      const float covered = (to[k] - from[k]).matrix().norm() + 1e-20F;
      strides[k] *= std::clamp(shafts[k].chord_ / covered, 0.5F, 2.0F);
    }
    reach(sample, from);
    for (int k = 0; k < count; ++k) {
      const float taken = shafts[k].rows_[sample] - shafts[k].rows_[sample - 1];
      shafts[k].shortfall_ += (1 - taken / strides[k]) / Feather::kSamples;
    }
  }
}

[[gnu::flatten]] void Shaft::place(const VaneRows& vane, SheetPoints& points) const {
  points.resize(vane.runs.back().end);
  int p = 0;
  for (const auto& [end, sample, share] : vane.runs) {
    const float row = rows_[sample] + share * (rows_[sample + 1] - rows_[sample]);
    const Eigen::Array4f own = Span(row, kRows).blend(lane_.rows.data());
    const float per_width = 1 / own[kRowWidth];
    const float bow = own[kBow] * size_;
    // What runs over the end of a row is set again by the next.
    for (; p < end; p += 4) {
      const Eigen::Array4f offset = vane.sides_and_bows.col(0).segment<4>(p) * width_;
      points.set(
          p, row, (own[kOffset] + offset) * per_width,
          own[kHeight] + lane_.tilt * offset + bow * vane.sides_and_bows.col(1).segment<4>(p));
    }
    p = end;
  }
}

}  // namespace sinew::tail
