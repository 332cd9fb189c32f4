#include "core/spatial/nearest_points.h"

#include <array>
#include <cassert>
#include <cmath>

#include "core/spatial/median_split.h"
#include "core/spatial/point_bvh.h"

namespace sinew {

template <int kDimensions>
struct NearestPoints<kDimensions>::Bvh : PointBvh<kDimensions> {
  using Base = PointBvh<kDimensions>;
  using Base::kWidth;

  explicit Bvh(const PointSet& points) {
    std::vector<NumberedPoint<kDimensions>> sorted(points.cols());
    for (int k = 0; k < points.cols(); ++k) {
      Point::Map(sorted[k].at.data()) = points.col(k);
      sorted[k].number = k;
    }
    sort_by_median_splits<kDimensions>(sorted);

    this->leaves.resize((sorted.size() + kWidth - 1) / kWidth);
    add_level(this->leaves.size());
    parallel_for(static_cast<int>(this->leaves.size()), 1024, [&](int n) {
      auto& leaf = this->leaves[n];
      auto& boxes = this->levels[0][n / kWidth];
      const auto own = std::span(sorted).subspan(std::size_t{kWidth} * n);
      for (auto& lanes : leaf.points) lanes.fill(HUGE_VALF);
      for (int lane = 0; lane < kWidth && lane < std::ssize(own); ++lane) {
        leaf.numbers[lane] = own[lane].number;
        for (int axis = 0; axis < kDimensions; ++axis) {
          leaf.points[axis][lane] = own[lane].at[axis];
          extend(boxes, n % kWidth, axis, own[lane].at[axis], own[lane].at[axis]);
        }
      }
    });
    while (this->levels.back().size() > 1) {
      auto& parents = add_level(this->levels.back().size());
      const auto& children = this->levels[this->levels.size() - 2];
      for (int n = 0; n < std::ssize(children); ++n) {
        for (int axis = 0; axis < kDimensions; ++axis) {
          extend(parents[n / kWidth], n % kWidth, axis, std::ranges::min(children[n].low[axis]),
                 std::ranges::max(children[n].high[axis]));
        }
      }
    }
  }

  /// Appends a level of empty boxes, which are infinitely far from any point.
  auto& add_level(std::size_t child_count) {
    typename Base::Boxes empty;
    for (auto& lanes : empty.low) lanes.fill(HUGE_VALF);
    for (auto& lanes : empty.high) lanes.fill(-HUGE_VALF);
    return this->levels.emplace_back((child_count + kWidth - 1) / kWidth, empty);
  }

  static void extend(typename Base::Boxes& boxes, int lane, int axis, float low, float high) {
    boxes.low[axis][lane] = std::min(boxes.low[axis][lane], low);
    boxes.high[axis][lane] = std::max(boxes.high[axis][lane], high);
  }
};

template <int kDimensions>
NearestPoints<kDimensions>::NearestPoints(const PointSet& points)
    : bvh_(std::make_shared<Bvh>(points)) {}

template <int kDimensions>
auto NearestPoints<kDimensions>::nearest(const Point& query) const -> Match {
  Match match{};
  nearest(query, {&match, 1});
  return match;
}

template <int kDimensions>
int NearestPoints<kDimensions>::nearest(const Point& query, std::span<Match> matches) const {
  assert(matches.size() <= kMostMatches);
  if (matches.empty() || bvh_->leaves.empty() || !query.allFinite()) return 0;
  std::array<FoundPoint, kMostMatches> found;
  std::fill_n(found.begin(), matches.size(), FoundPoint{HUGE_VALF, -1});
  find_nearest(*bvh_, query.data(), std::span(found).first(matches.size()));
  int count = 0;
  for (; count < std::ssize(matches) && found[count].number >= 0; ++count)
    matches[count] = {found[count].number, std::sqrt(found[count].squared_distance)};
  return count;
}

template class NearestPoints<3>;
template class NearestPoints<6>;

}  // namespace sinew
