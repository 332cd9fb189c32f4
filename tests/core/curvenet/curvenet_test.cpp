#include "core/curvenet/curvenet.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Curvenet, AutomaticHandlesFollowACircle) {
  const auto at = [](double angle) { return Vec3(std::cos(angle), std::sin(angle), 0); };
  const Geometry arcs =
      polylines({{at(0), at(1), at(2.5), at(4), at(5.2), at(0)}, {at(0.3), at(1.5), at(2)}});
  const Positions controls = Curvenet(arcs).controls(arcs);
  ASSERT_EQ(controls.cols(), 4 * 7);
  for (Eigen::Index first = 0; first < controls.cols(); first += 4) {
    Positions samples(3, 11);
    sample_evenly(controls.middleCols<4>(first), 10, samples);
    // A cubic misses a quarter circle by 3e-4.
    EXPECT_LT((samples.colwise().norm().array() - 1).abs().maxCoeff(), 3e-4);
    const Eigen::RowVectorXd steps =
        (samples.rightCols(10) - samples.leftCols(10)).colwise().norm();
    EXPECT_LT(steps.maxCoeff() / steps.minCoeff(), 1.02);
  }
}

}  // namespace
}  // namespace sinew::test
