#include <gtest/gtest.h>

#include "core/solve/gradient_operator.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Rotations, MatchTheSingularValueDecomposition) {
  constexpr int kCount = 301;
  MatrixField matrices = MatrixField::Zero(12, kCount);
  for (int k = 0; k < kCount; ++k) {
    Mat3 matrix = random_points(3, k) * std::pow(10.0, k % 13 - 6);
    if (k % 3 == 0) matrix.col(1).setZero();  // As for a flat cell.
    matrix_at(matrices, k) = matrix;
  }
  for_each_simd_target([&] {
    MatrixField rotations = constant_field(Mat3::Identity(), kCount);
    fit_rotations(matrices, rotations);
    for (int k = 0; k < kCount; ++k) {
      EXPECT_LT((matrix_at(rotations, k) - nearest_rotation(matrix_at(matrices, k))).norm(), 1e-6)
          << "seed " << k;
    }
  });
}

TEST(Rotations, StayAsTheyWereWhereNoneIsNearest) {
  const Mat3 before = random_similarity(1).rotation;
  for (const Mat3& matrix : {Mat3(Mat3::Zero()), Mat3(Mat3::Ones()), Mat3(-Mat3::Identity())}) {
    MatrixField rotations = constant_field(before, 1);
    fit_rotations(constant_field(matrix, 1), rotations);
    EXPECT_EQ(Mat3(matrix_at(rotations, 0)), before) << matrix;
  }
}

}  // namespace
}  // namespace sinew::test
