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

  /// Takes columns of Feather::places to positions, in lengths from the tail's origin.
  void place(const Eigen::Matrix3Xf& places, Eigen::Array4Xf& positions) const;

  /// The share of its length for which the sheet had no room.
  [[nodiscard]] float shortfall() const { return shortfall_; }

 private:
  [[nodiscard]] Eigen::Array4f middle(float row, float bow) const;

  const Sheet& sheet_;
  const Lane& lane_;
  float size_;
  float width_;
  float shortfall_ = 0;
  std::array<float, Feather::kSamples + 1> rows_{};  // At even shares of its length.
};

}  // namespace sinew::tail
