#include "core/wig/seat/face_coordinates.h"

#include <gmock/gmock.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

TEST(FaceCoordinates, FindsARootsPlaceWithinItsFace) {
  const Geometry kite = grid(1, 1, [](double u, double v) { return Vec3(u * (1 + v), v, 0); });
  const auto corner = [&](int k) { return kite.position(kite.corners[k]); };
  const Vec3 root =
      0.3 * (0.8 * corner(0) + 0.2 * corner(1)) + 0.7 * (0.8 * corner(3) + 0.2 * corner(2));
  Geometry hair = polylines({{root, {0, 0, 1}}});
  hair.set_attribute({"root_face", Domain::kElement, 1, std::vector<std::int32_t>{0}});
  set_face_coordinates(hair, {.points = {0}}, kite);
  EXPECT_THAT(std::get<0>(hair.find_attribute("root_face_uv")->values),
              ElementsAre(testing::FloatNear(0.2, 1e-6), testing::FloatNear(0.7, 1e-6)));
}

}  // namespace
}  // namespace sinew::test
