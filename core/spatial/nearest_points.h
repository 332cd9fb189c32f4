#pragma once

#include <Eigen/Core>

#include <memory>
#include <span>

namespace sinew {

/// Exact k-nearest-neighbour search among points of 3 or 6 coordinates, with nanoflann's k-d
/// tree. Safe to query from many threads.
template <int kDimensions>
class NearestPoints {
 public:
  using Point = Eigen::Matrix<float, kDimensions, 1>;
  using PointSet = Eigen::Matrix<float, kDimensions, Eigen::Dynamic>;

  /// `points` must not be empty. One that is not finite is never found.
  explicit NearestPoints(const PointSet& points);

  struct Match {
    int index;
    float distance;
  };
  [[nodiscard]] Match nearest(const Point& query) const;

  /// Fills `matches` nearest first, and returns how many points there were to fill it with.
  int nearest(const Point& query, std::span<Match> matches) const;

  static constexpr int kMostMatches = 32;

 private:
  class KdTree;
  std::shared_ptr<const KdTree> tree_;
};

}  // namespace sinew
