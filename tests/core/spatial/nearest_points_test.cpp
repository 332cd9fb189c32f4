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
  const auto queries = random_set(10, 2);
  const Finder finder(points);
  for (int q = 0; q < queries.cols(); ++q) {
    const Eigen::VectorXf gaps = (points.colwise() - queries.col(q)).colwise().norm();
    Eigen::VectorXf sorted = gaps;
    std::sort(sorted.begin(), sorted.end());
    for_each_simd_target([&] {
      std::array<typename Finder::Match, 9> matches{};
      ASSERT_EQ(finder.nearest(queries.col(q), matches), std::min(count, 9));
      for (int k = 0; k < std::min(count, 9); ++k) {
        EXPECT_NEAR(matches[k].distance, sorted[k], 1e-6);
        EXPECT_NEAR(gaps[matches[k].index], sorted[k], 1e-6);
      }
      EXPECT_NEAR(finder.nearest(queries.col(q)).distance, sorted[0], 1e-6);
    });
  }
}

TEST(NearestPoints, FindsWhatATestOfEveryPointDoes) {
  for (const int count : {1, 5, 16, 17, 257, 5000}) {
    SCOPED_TRACE(count);
    expect_true_neighbours<3>(count);
    expect_true_neighbours<6>(count);
  }
}

}  // namespace
}  // namespace sinew::test
