#pragma once

#include <array>
#include <vector>

#include "core/tail/feather.h"
#include "core/tail/instances.h"
#include "core/tail/sheet.h"

namespace sinew::tail {

enum LaneField { kOffset, kHeight, kBow, kRowWidth };

/// One feather's path over the sheet.
struct Lane {
  /// Per row: its offset from the row's middle, its height, its bow, and the row's width.
  std::array<Eigen::Array4f, kRows> rows;
  float tilt = 0;  ///< The height that its vane gains per offset.
};

/// Gives each feather a slab of its own over the sheet, so that none can cross another.
///
/// A layer's vanes all tilt alike, as roof tiles do. Each lies wholly under the one before, at any
/// spacing, and keeps only the bow that there is room for. Each layer then stands on the last.
class Stack {
 public:
  /// `places` has the result of `place_layer` for each layer.
  Stack(const Feather& feather, const FeatherInstances& instances, const Controls& controls,
        const Sheet& sheet,
        const std::vector<Eigen::Matrix<double, kRows, Eigen::Dynamic>>& places);

  [[nodiscard]] const Lane& lane(int layer, int index) const { return lanes_[layer][index]; }
  /// The height over all the layers, in each row.
  [[nodiscard]] const Eigen::Array<float, kRows, 1>& top() const { return top_; }
  [[nodiscard]] double thickness() const;
  /// The greatest product of a feather's height and the sheet's curvature. At 1, it folds over.
  [[nodiscard]] double fold() const;

 private:
  using Rows = Eigen::Array<float, kRows, 1>;
  /// The height and bow that a feather needs in each row, whatever the gap.
  struct StackingNeed {
    Rows clear;  ///< The height between it and the feather before that the tilt alone gives.
    Rows bow;
  };

  [[nodiscard]] std::vector<StackingNeed> needs_of(int layer) const;
  void pile(const std::vector<std::vector<StackingNeed>>& needs, float gap);
  [[nodiscard]] float needed_gap() const;

  const Feather& feather_;
  const FeatherInstances& instances_;
  const Controls& controls_;
  const Sheet& sheet_;
  std::vector<std::vector<Lane>> lanes_;
  std::vector<float> half_widths_;  // Of each layer.
  Rows top_ = Rows::Zero();
};

}  // namespace sinew::tail
