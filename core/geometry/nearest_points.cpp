#include "core/geometry/nearest_points.h"

#include <nanoflann.hpp>

#include <array>
#include <cassert>
#include <cmath>

namespace sinew {

template <int kDimensions>
struct NearestPoints<kDimensions>::Tree {
  explicit Tree(PointSet set) : points(std::move(set)), index(kDimensions, *this) {}

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.cols(); }
  [[nodiscard]] float kdtree_get_pt(std::size_t point, std::size_t axis) const {
    return points.data()[point * kDimensions + axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  PointSet points;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Tree>, Tree, kDimensions>
      index;
};

template <int kDimensions>
NearestPoints<kDimensions>::NearestPoints(PointSet points)
    : tree_(std::make_shared<Tree>(std::move(points))) {}

template <int kDimensions>
auto NearestPoints<kDimensions>::nearest(const Point& query) const -> Match {
  Match match{};
  nearest(query, {&match, 1});
  return match;
}

template <int kDimensions>
int NearestPoints<kDimensions>::nearest(const Point& query, std::span<Match> matches) const {
  assert(matches.size() <= kMostMatches);
  std::array<std::uint32_t, kMostMatches> indices;
  std::array<float, kMostMatches> squares;
  const std::size_t found =
      tree_->index.knnSearch(query.data(), matches.size(), indices.data(), squares.data());
  for (std::size_t k = 0; k < found; ++k) {
    matches[k] = {static_cast<int>(indices[k]), std::sqrt(squares[k])};
  }
  return static_cast<int>(found);
}

template class NearestPoints<3>;
template class NearestPoints<6>;

}  // namespace sinew
