#pragma once

#include <array>

#include "core/tail/stack.h"

namespace sinew::tail {

/// One feather on its lane, measured so that it has its true length. It refers to its arguments.
class Shaft {
 public:
  /// `size` scales the clone, for one that is growing in.
  Shaft(const Sheet& sheet, const Lane& lane, const Feather& feather, const Clone& clone,
        float size);

  /// Takes a column of Feather::places to a position, in lengths from the tail's origin.
  [[nodiscard]] Eigen::Array4f point(float along, float sideways, float bow) const {
    const float place = along * Feather::kSamples;
    const int k = std::min(static_cast<int>(place), Feather::kSamples - 1);
    return on_lane(rows_[k] + (place - static_cast<float>(k)) * (rows_[k + 1] - rows_[k]),
                   sideways * width_, bow * size_);
  }

  /// The share of its length for which the sheet had no room.
  [[nodiscard]] float shortfall() const { return shortfall_; }

 private:
  [[nodiscard]] Eigen::Array4f on_lane(float row, float offset, float bow) const {
    const Span span(row, kRows);
    const Eigen::Array4f own = span.blend(lane_.rows.data());
    return sheet_.point(span, (own[0] + offset) / own[3],
                        own[1] + lane_.tilt * offset + own[2] * bow);
  }

  const Sheet& sheet_;
  const Lane& lane_;
  float size_;
  float width_;
  float shortfall_ = 0;
  std::array<float, Feather::kSamples + 1> rows_{};  // At even shares of its length.
};

}  // namespace sinew::tail
