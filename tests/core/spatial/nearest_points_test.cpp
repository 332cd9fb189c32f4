#include "core/spatial/nearest_points.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

template <int kDimensions>
void expect_true_neighbours(int count) {
  using Finder = NearestPoints<kDimensions>;
  const auto random_set = [](int size, unsigned seed) -> typename Finder::PointSet {
    return random_points(size * kDimensions / 3, seed)
        .reshaped(kDimensions, size)
        .template cast<float>();
  };
  auto points = random_set(count, 1);
  points.leftCols(count / 3).colwise() = points.col(count - 1);  // Ties.
  auto queries = random_set(10, 2);
  queries.col(0) = points.col(count - 1);
  const Finder finder(points);
  for (int q = 0; q < queries.cols(); ++q) {
    const Eigen::VectorXf gaps = (points.colwise() - queries.col(q)).colwise().norm();
    Eigen::VectorXf sorted = gaps;
    std::sort(sorted.begin(), sorted.end());
    std::array<typename Finder::Match, 9> matches{};
    ASSERT_EQ(finder.nearest(queries.col(q), matches), std::min(count, 9));
    for (int k = 0; k < std::min(count, 9); ++k) {
      EXPECT_NEAR(matches[k].distance, sorted[k], 1e-6);
      EXPECT_NEAR(gaps[matches[k].index], sorted[k], 1e-6);
    }
    EXPECT_NEAR(finder.nearest(queries.col(q)).distance, sorted[0], 1e-6);
  }
}

TEST(NearestPoints, FindsWhatATestOfEveryPointDoes) {
  for (const int count : {1, 5, 16, 17, 257, 5000, 40'000}) {
    SCOPED_TRACE(count);
    expect_true_neighbours<3>(count);
    expect_true_neighbours<6>(count);
  }
}

TEST(NearestPoints, FindsNeighboursAcrossThePartsOfALargeSet) {
  constexpr int kCount = 70'000;
  Points line = Points::Zero(3, kCount);
  for (int k = 0; k < kCount; ++k) line(1, k) = static_cast<float>(k);
  const NearestPoints<3> finder(line);
  std::array<NearestPoints<3>::Match, 3> matches{};
  for (int k = 1; k + 1 < kCount; ++k) {
    ASSERT_EQ(finder.nearest(line.col(k) + Eigen::Vector3f(0, 0.25, 0), matches), 3);
    ASSERT_EQ((std::array{matches[0].index, matches[1].index, matches[2].index}),
              (std::array{k, k + 1, k - 1}));
  }
}

TEST(NearestPoints, LeavesOutPointsThatAreNotFinite) {
  Points points = Points::Constant(3, 100, NAN);
  points.col(7).setConstant(HUGE_VALF);
  std::array<NearestPoints<3>::Match, 2> matches{};
  EXPECT_EQ(NearestPoints<3>(points).nearest(Eigen::Vector3f::Zero(), matches), 0);
  points.col(42) << 3, 4, 0;
  ASSERT_EQ(NearestPoints<3>(points).nearest(Eigen::Vector3f::Zero(), matches), 1);
  EXPECT_EQ(matches[0].index, 42);
  EXPECT_EQ(matches[0].distance, 5);
}

}  // namespace
}  // namespace sinew::test
