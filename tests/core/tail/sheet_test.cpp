#include <gtest/gtest.h>

#include "core/tail/sheet_kernel.h"
#include "tests/support/shapes.h"

namespace sinew::tail::tail_tests {
namespace {

// A cubic B-spline reproduces a product of linear functions, and adds 1/3 to a square.
TEST(TailSheet, IsACubicBSplineOnEverySimdTarget) {
  constexpr int kNodeRows = 7;
  constexpr int kStride = 9;
  std::vector<SheetNode> nodes(1L * kNodeRows * kStride);
  for (int k = 0; k < std::ssize(nodes); ++k) {
    const std::div_t place = std::div(k, kStride);
    const auto u = static_cast<float>(place.quot - 1);
    const auto v = static_cast<float>(place.rem - 1);
    nodes[k] = {{u * u, u * v, v * v, 0}, {v, 1, u, 0}};
  }
  constexpr int kCount = 37;
  const Eigen::ArrayXf rows = (kNodeRows - 3) * (0.5F + 0.6F * Eigen::ArrayXf::Random(40));
  const Eigen::ArrayXf across = 0.6F * Eigen::ArrayXf::Random(40);
  const Eigen::ArrayXf heights = Eigen::ArrayXf::Random(40);
  test::for_each_simd_target([&] {
    Eigen::Matrix4Xf points(4, kCount);
    evaluate_sheet(nodes, kStride, {rows.data(), across.data(), heights.data(), kCount},
                   points.data());
    for (int k = 0; k < kCount; ++k) {
      const float u = rows[k];
      const float v = (across[k] + 0.5F) * (kStride - 3);
      const Eigen::Vector4f expected =
          Eigen::Vector4f(u * u + 1.0F / 3, u * v, v * v + 1.0F / 3, 0) +
          heights[k] * Eigen::Vector4f(v, 1, u, 0);
      EXPECT_LT((points.col(k) - expected).norm(), 5e-5) << k;
    }
  });
}

}  // namespace
}  // namespace sinew::tail::tail_tests
