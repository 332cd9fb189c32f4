#include <gtest/gtest.h>

#include <set>

#include "core/geometry/point_values.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

TEST(Normals, StayOutsideWhateverTheWinding) {
  for (const auto& [name, spoil, place] : spoilers()) {
    if (!std::set<std::string>{"inside out", "mixed winding"}.contains(name)) continue;
    Geometry ball = spoil(sphere(16));
    ball.set_attribute(point_attribute("normal", ball.points));
    const Geometry turned = mapped(ball, Similarity{random_similarity(1).rotation});
    const Eigen::RowVectorXf agreement =
        point_values(turned, "normal", 3).cwiseProduct(turned.points).colwise().sum();
    // A point of a pole may have no face with any area, and then keeps its normal.
    EXPECT_GT(agreement(Eigen::seq(34, Eigen::last - 34)).minCoeff(), 0.95) << name;
  }
}

}  // namespace
}  // namespace sinew::test::messy
