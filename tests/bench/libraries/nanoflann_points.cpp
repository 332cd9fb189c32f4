// NearestPoints, with nanoflann's k-d tree.

#include <nanoflann.hpp>

#include <numeric>
#include <optional>

#include "core/base/parallel.h"
#include "core/spatial/median_split.h"
#include "core/spatial/nearest_points.h"

namespace sinew {

using Neighbours = nanoflann::KNNResultSet<float, int>;

template <int kDimensions>
class KdTree {
 public:
  explicit KdTree(std::span<const NumberedPoint<kDimensions>> points)
      : points_(points.begin(), points.end()), index_(kDimensions, *this, {kLeafSize}) {
    // In the order of the leaves, so that a search reads each leaf's points from one place.
    for (std::size_t k = 0; k < points.size(); ++k) points_[k] = points[index_.vAcc[k]];
    std::iota(index_.vAcc.begin(), index_.vAcc.end(), 0);
  }

  void search(const float* query, Neighbours& found) const {
    struct Renumbering {
      [[nodiscard]] float worstDist() const { return found.worstDist(); }
      [[nodiscard]] bool full() const { return found.full(); }
      bool addPoint(float square, unsigned k) { return found.addPoint(square, points[k].number); }
      Neighbours& found;
      const NumberedPoint<kDimensions>* points;
    } renumbering{found, points_.data()};
    index_.findNeighbors(renumbering, query, {});
  }

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points_.size(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t k, std::size_t axis) const {
    return points_[k].at[axis];
  }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }

 private:
  static constexpr std::size_t kLeafSize = 16;
  std::vector<NumberedPoint<kDimensions>> points_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, KdTree>, KdTree,
                                      kDimensions>
      index_;
};

/// This version of nanoflann builds on one thread, so a large set is split at its median, and the
/// halves are built side by side.
template <int kDimensions>
struct NearestPoints<kDimensions>::Bvh {
  explicit Bvh(const PointSet& set) {
    std::vector<NumberedPoint<kDimensions>> points(set.cols());
    for (int k = 0; k < set.cols(); ++k) {
      Point::Map(points[k].at.data()) = set.col(k);
      points[k].number = k;
    }
    if (points.size() <= 4096) {
      halves[0].emplace(points);
      return;
    }
    (set.rowwise().maxCoeff() - set.rowwise().minCoeff()).maxCoeff(&axis);
    const std::size_t half = points.size() / 2;
    const auto coordinate = [&](const auto& point) { return point.at[axis]; };
    quickselect<kDimensions>(points, half, axis);
    const std::array sides = {std::span(points).first(half), std::span(points).subspan(half)};
    median = coordinate(std::ranges::min(sides[1], {}, coordinate));
    parallel_for(2, 1, [&](int side) { halves[side].emplace(sides[side]); });
  }

  std::array<std::optional<KdTree<kDimensions>>, 2> halves;
  int axis = 0;
  float median = HUGE_VALF;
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
  if (matches.empty() || !query.allFinite()) return 0;
  std::array<int, kMostMatches> indices;
  std::array<float, kMostMatches> squares;
  Neighbours found(matches.size());
  found.init(indices.data(), squares.data());
  const float gap = query[bvh_->axis] - bvh_->median;
  bvh_->halves[gap < 0 ? 0 : 1]->search(query.data(), found);
  if (gap * gap < found.worstDist()) bvh_->halves[gap < 0 ? 1 : 0]->search(query.data(), found);
  for (std::size_t k = 0; k < found.size(); ++k) matches[k] = {indices[k], std::sqrt(squares[k])};
  return static_cast<int>(found.size());
}

template class NearestPoints<3>;
template class NearestPoints<6>;

}  // namespace sinew
