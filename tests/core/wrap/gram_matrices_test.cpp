#include <gtest/gtest.h>

#include "core/wrap/gram_kernel.h"
#include "tests/support/shapes.h"

namespace sinew::test::wrap_tests {
namespace {

TEST(WeightedGrams, MatchMatrixProducts) {
  constexpr int kWidth = 2 * kernels::kGramAlignment;
  constexpr int kTerms = 19;
  const Eigen::MatrixXf rows = random_points(kWidth * 10, 1).reshaped(kWidth, 30).cast<float>();
  const Eigen::MatrixXf weights = random_points(60, 2).reshaped(6, 30).cast<float>();
  for_each_simd_target([&] {
    Eigen::MatrixXf grams = Eigen::MatrixXf::Ones(6L * kWidth, kWidth);
    kernels::add_weighted_grams(rows.data(), weights.data(), 30, kTerms, kWidth, grams.data());
    for (int m = 0; m < 6; ++m) {
      for (int i = 0; i < kTerms; ++i) {
        for (int j = 0; j <= i; ++j) {
          EXPECT_NEAR(grams(m * kWidth + j, i),
                      1 + rows.row(i).cwiseProduct(rows.row(j)).dot(weights.row(m)), 1e-5);
        }
      }
    }
  });
}

}  // namespace
}  // namespace sinew::test::wrap_tests
