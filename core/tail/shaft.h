#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/tail/stack.h"

namespace sinew::tail {

/// Columns of Feather::places, in runs that have one share of the length. Most feathers list their
/// points row by row, and a row's points share their place on the lane.
struct VaneRows {
  VaneRows() = default;
  explicit VaneRows(const Eigen::Matrix3Xf& places);

  struct Run {
    int end;      ///< The point after its last.
    int sample;   ///< The shaft's sample at or before the run.
    float share;  ///< The run's place from that sample to the next, from 0 to 1.
  };

  std::vector<Run> runs;
  Eigen::ArrayX2f sides_and_bows;  ///< With three spare rows.
};

/// One feather on its lane. It refers to the lane.
class Shaft {
 public:
  /// `size` scales the instance, for one that is growing in.
  Shaft(const Lane& lane, const FeatherInstance& instance, float size);

  /// Gives each shaft its true length, and must come before the rest. A step along one shaft waits
  /// for the step before, so up to SheetPlaces::kWidth of them walk abreast.
  static void measure(std::span<Shaft> shafts, const Sheet& sheet, const Feather& feather);

  /// Sets their places over the sheet.
  void place(const VaneRows& vane, SheetPoints& points) const;

  /// The share of its length for which the sheet had no room.
  [[nodiscard]] float shortfall() const { return shortfall_; }

 private:
  const Lane& lane_;
  float size_;
  float width_;
  float chord_;  // From one sample to the next.
  float shortfall_ = 0;
  std::array<float, Feather::kSamples + 1> rows_{};  // At even shares of its length.
};

}  // namespace sinew::tail
