#include <Eigen/SVD>
#include <gtest/gtest.h>

#include "core/creature/skin/membrane_kernel.h"
#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {
namespace {

// A unit right triangle's edges are its deformation gradient, whose singular values are pulled to
// the scale.
TEST(Membrane, ResistsEachPrincipalStretchOnEverySimdTarget) {
  constexpr int kTriangles = 29;
  constexpr double kScale = 1.2;
  Positions vertices = Positions::Random(3, 3L * kTriangles);
  vertices.leftCols<3>() << 0, kScale, 0, 0, 0, kScale, 0, 0, 0;
  vertices.middleCols<3>(3).setOnes();
  std::vector<membrane::Patches> all(kTriangles / membrane::Patches::kWidth + 1);
  Positions expected(3, vertices.cols());
  for (int t = 0; t < kTriangles; ++t) {
    membrane::Patches& patches = all[t / membrane::Patches::kWidth];
    const int lane = patches.count++;
    patches.along[lane] = patches.across[lane] = 1;
    patches.stiffness[lane] = 2;
    patches.compress[lane] = 0.25;
    for (int k = 0; k < 3; ++k) patches.corners[k][lane] = patches.slots[k][lane] = 3 * t + k;
    const Eigen::Matrix<double, 3, 2> edges =
        vertices.middleCols<2>(3L * t + 1).colwise() - vertices.col(3L * t);
    const Eigen::JacobiSVD<Eigen::Matrix<double, 3, 2>> svd(edges, Eigen::ComputeFullV);
    const Eigen::Vector2d growths = svd.singularValues().unaryExpr([&](double length) {
      return (length < kScale ? 0.25 : 1) * (1 / std::max(length / kScale, 0.3) - 1);
    });
    expected.middleCols<2>(3L * t + 1) =
        2 * edges * svd.matrixV() * growths.asDiagonal() * svd.matrixV().transpose();
    expected.col(3L * t) = -expected.col(3L * t + 1) - expected.col(3L * t + 2);
  }
  for_each_simd_target([&] {
    Positions forces = Positions::Zero(3, vertices.cols());
    membrane::add_forces(all, vertices.data(), kScale, forces.data());
    EXPECT_LT(largest_gap(forces, expected), 1e-12);
  });
}

}  // namespace
}  // namespace sinew::test::skin_tests
