#include "core/solve/laplacian.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(PolygonLaplacian, HasThePublishedRowForASquareAndCotangentsForATriangle) {
  Positions square(3, 4);
  square << 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0;
  EXPECT_TRUE(
      polygon_laplacian(square).row(0).isApprox(Eigen::RowVector4d(1.5, -1, 0.5, -1), 1e-12));
  const Positions p = random_points(3, 4);
  const Eigen::MatrixXd laplacian = polygon_laplacian(p);
  EXPECT_TRUE(Vec3(-laplacian(0, 1), -laplacian(1, 2), -laplacian(2, 0))
                  .isApprox(cotangent_weights(p.col(0), p.col(1), p.col(2)), 1e-12));
}

TEST(PolygonLaplacian, IsSymmetricAndSemiDefiniteWithZeroRowSums) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Eigen::MatrixXd laplacian =
        polygon_laplacian(random_points(4 + static_cast<int>(seed % 5), seed));
    const double tolerance = 1e-12 * laplacian.norm();
    EXPECT_LT((laplacian - laplacian.transpose()).norm(), tolerance) << "seed " << seed;
    EXPECT_LT(laplacian.rowwise().sum().norm(), tolerance) << "seed " << seed;
    const Eigen::MatrixXd probes = random_points(static_cast<int>(laplacian.rows()), seed + 50);
    EXPECT_GT(probes.lazyProduct(laplacian).cwiseProduct(probes).rowwise().sum().minCoeff(), 0)
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace sinew::test
