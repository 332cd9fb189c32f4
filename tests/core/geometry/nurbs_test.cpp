#include "core/geometry/nurbs.h"

#include "tests/support/checks.h"

namespace sinew::test {
namespace {

TEST(NurbsErrors, CountSurfacesAndPointsFromZero) {
  Nurbs nurbs{"patch", {}, {{"", 2, 2, {0, 0, 1, 1}, {0, 0, 1, 1}, Eigen::Matrix4Xd::Ones(4, 4)}}};
  nurbs.surfaces[0].points(3, 2) = -1;
  EXPECT_THAT([&] { validate(nurbs); }, is_refused("surface 0", "control point 2 "));
}

}  // namespace
}  // namespace sinew::test
