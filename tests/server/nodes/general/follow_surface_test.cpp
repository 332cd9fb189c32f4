#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

TEST(FollowSurfaceNode, AResultPastTheLimitOfCoordinatesIsAFailedSolve) {
  client::Rig rig;
  v1::FollowSurface& follow = *rig.node("follow").mutable_follow_surface();
  const auto scaled = [](double scale) {
    return mapped(sphere(8), [&](const Vec3& p) { return Vec3(scale * p); });
  };
  *follow.mutable_geometry() = rig.upload("ball", scaled(100));
  *follow.mutable_rest_surface() = rig.upload("rest", scaled(1));
  *follow.mutable_posed_surface() = rig.upload("posed", scaled(1e14));
  rig.add_output("ball", client::input("follow"));
  EXPECT_THAT([&] { return Service().client.solve(rig); }, fails_with("vast", "follow"));
}

}  // namespace
}  // namespace sinew::test
