#include "core/spatial/nearest_points.h"

#include <nanoflann.hpp>

#include <array>
#include <cassert>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/spatial/median_split.h"

namespace sinew {

/// nanoflann builds a tree on one thread. So a large set is halved at its median, again and again,
/// and each part gets a tree of its own.
template <int kDimensions>
class NearestPoints<kDimensions>::KdTree {
 public:
  using Neighbours = nanoflann::KNNResultSet<float, int>;
  using Numbered = NumberedPoint<kDimensions>;

  /// Reorders `points`, and keeps a copy.
  explicit KdTree(std::span<Numbered> points) {
    if (points.size() <= kLargestPart) {
      points_.assign(points.begin(), points.end());
      index_ = std::make_unique<Index>(kDimensions, *this,
                                       nanoflann::KDTreeSingleIndexAdaptorParams(kLeafSize));
      return;
    }
    const std::size_t half = points.size() / 2;
    axis_ = widest_axis(points);
    quickselect(points, half, axis_);
    for (const Numbered& point : points.first(half)) median_ = std::max(median_, point.at[axis_]);
    parallel_for(2, 1, [&](int side) {
      halves_[side] =
          std::make_unique<KdTree>(side == 0 ? points.first(half) : points.subspan(half));
    });
  }

  void search(const Point& query, Neighbours& found) const {
    Candidates candidates{query, points_, found};
    if (index_) {
      index_->findNeighbors(candidates, query.data(), {});
      return;
    }
    const float gap = query[axis_] - median_;
    halves_[gap < 0 ? 0 : 1]->search(query, found);
    if (gap * gap < candidates.worstDist()) halves_[gap < 0 ? 1 : 0]->search(query, found);
  }

  // How nanoflann reads the points.
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points_.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t k, std::size_t axis) const {
    return points_[k].at[axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

 private:
  static constexpr std::size_t kLargestPart = 16'384;
  static constexpr std::size_t kLeafSize = 24;

  /// nanoflann's own metric loops over a number of coordinates that the compiler does not know.
  struct Metric : nanoflann::L2_Simple_Adaptor<float, KdTree> {
    using nanoflann::L2_Simple_Adaptor<float, KdTree>::L2_Simple_Adaptor;
    float evalMetric(const float* query, std::size_t k, std::size_t /*dimensions*/) const {
      return (Point::Map(query) - Point::Map(this->data_source.points_[k].at.data())).squaredNorm();
    }
  };
  using Index = nanoflann::KDTreeSingleIndexAdaptor<Metric, KdTree, kDimensions>;

  /// Takes the points that nanoflann offers, and measures each again with fused multiply-adds,
  /// which round alike on every processor.
  struct Candidates {
    /// With a margin for nanoflann's rounding. Nothing can beat zero, so the search then ends, and
    /// does not visit every copy of a repeated point.
    [[nodiscard]] float worstDist() const {
      return found.worstDist() > 0 ? 1.00001F * found.worstDist() : -1;
    }
    [[nodiscard]] bool full() const { return found.full(); }
    bool addPoint(float /*rough_square*/, std::size_t k) {
      float square = 0;
      for (int axis = 0; axis < kDimensions; ++axis) {
        const float gap = points[k].at[axis] - query[axis];
        square = std::fma(gap, gap, square);
      }
      return found.addPoint(square, points[k].number);
    }

    const Point& query;
    std::span<const Numbered> points;
    Neighbours& found;
  };

  // Of a part.
  std::vector<Numbered> points_;
  std::unique_ptr<Index> index_;
  // Of a set that is halved.
  std::array<std::unique_ptr<KdTree>, 2> halves_;
  int axis_ = 0;
  float median_ = -HUGE_VALF;
};

template <int kDimensions>
NearestPoints<kDimensions>::NearestPoints(const PointSet& points) {
  std::vector<NumberedPoint<kDimensions>> finite;
  finite.reserve(points.cols());
  for (int k = 0; k < points.cols(); ++k) {
    if (!points.col(k).allFinite()) continue;
    Point::Map(finite.emplace_back().at.data()) = points.col(k);
    finite.back().number = k;
  }
  tree_ = std::make_shared<KdTree>(finite);
}

template <int kDimensions>
auto NearestPoints<kDimensions>::nearest(const Point& query) const -> Match {
  Match match{};
  nearest(query, {&match, 1});
  return match;
}

template <int kDimensions>
int NearestPoints<kDimensions>::nearest(const Point& query, std::span<Match> matches) const {
  assert(matches.size() <= kMostMatches);
  if (matches.empty() || !query.allFinite()) return 0;
  std::array<int, kMostMatches> indices;
  std::array<float, kMostMatches> squares;
  typename KdTree::Neighbours found(matches.size());
  found.init(indices.data(), squares.data());
  tree_->search(query, found);
  for (std::size_t k = 0; k < found.size(); ++k) matches[k] = {indices[k], std::sqrt(squares[k])};
  return static_cast<int>(found.size());
}

template class NearestPoints<3>;
template class NearestPoints<6>;

}  // namespace sinew
