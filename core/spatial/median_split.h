#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "core/base/parallel.h"

namespace sinew {

template <int kDimensions>
struct NumberedPoint {
  std::array<float, kDimensions> at;
  int number;
};

/// A guess at the coordinate that `count` of the points lie below.
template <int kDimensions>
float guess_pivot(std::span<NumberedPoint<kDimensions>> points, std::size_t count, int axis) {
  constexpr std::size_t kSampleSize = 32;
  if (points.size() < 16 * kSampleSize) {
    const float a = points.front().at[axis];
    const float b = points[points.size() / 2].at[axis];
    return std::max(std::min(a, b), std::min(std::max(a, b), points.back().at[axis]));
  }
  std::array<float, kSampleSize> sample;
  for (std::size_t k = 0; k < kSampleSize; ++k)
    sample[k] = points[(2 * k + 1) * points.size() / (2 * kSampleSize)].at[axis];
  // Towards the middle, so that the part which is left to search is the small one.
  auto* const rank = &sample[2 + count * (kSampleSize - 4) / points.size()];
  std::nth_element(sample.data(), rank, sample.data() + kSampleSize);
  return *rank;
}

/// Moves the `count` points that are lowest along `axis` to the front.
template <int kDimensions>
void quickselect(std::span<NumberedPoint<kDimensions>> points, std::size_t count, int axis) {
  // Lomuto partitions, which unlike std::nth_element do not branch on the data. That finishes the
  // job, and so bounds the cost of ties and unlucky pivots.
  for (int round = 0; round < 16 && points.size() > 4 && count > 0; ++round) {
    const float pivot = guess_pivot(points, count, axis);
    std::size_t below = 0;
    for (auto& point : points) {
      const bool is_below = point.at[axis] < pivot;
      std::swap(point, points[below]);
      below += static_cast<std::size_t>(is_below);
    }
    if (below == 0) break;
    points = below > count ? points.first(below) : points.subspan(below);
    if (below <= count) count -= below;
  }
  if (count == 0) return;
  std::ranges::nth_element(points, points.begin() + static_cast<std::ptrdiff_t>(count), {},
                           [&](const auto& point) { return point.at[axis]; });
}

/// The axis along which the points spread most, judged by a sample of them.
template <int kDimensions>
int widest_axis(std::span<NumberedPoint<kDimensions>> points) {
  int widest = 0;
  float width = 0;
  for (int axis = 0; axis < kDimensions; ++axis) {
    float low = HUGE_VALF;
    float high = -HUGE_VALF;
    for (std::size_t k = 0, stride = points.size() / 64 + 1; k < points.size(); k += stride) {
      low = std::min(low, points[k].at[axis]);
      high = std::max(high, points[k].at[axis]);
    }
    if (high - low > width) widest = axis;
    width = std::max(width, high - low);
  }
  return widest;
}

/// Orders points as the leaves of a k-d tree: each split is along the widest axis, at the power of
/// two next to the median. So every aligned run of 16, 256, ... points is compact.
template <int kDimensions>
void sort_by_median_splits(std::span<NumberedPoint<kDimensions>> points) {
  if (points.size() <= 16) return;
  const std::size_t half = std::bit_floor(points.size() - 1);
  quickselect(points, half, widest_axis(points));
  const auto sort_side = [&](int side) {
    sort_by_median_splits(side == 0 ? points.first(half) : points.subspan(half));
  };
  if (points.size() > 4096) return parallel_for(2, 1, sort_side);
  sort_side(0);
  sort_side(1);
}

}  // namespace sinew
