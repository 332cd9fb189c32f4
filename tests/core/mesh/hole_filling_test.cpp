#include "core/mesh/hole_filling.h"

#include "tests/support/checks.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

TEST(HoleFilling, ClosesASolidUnlessItsInsideIsInDoubt) {
  const Geometry holed =
      each_face(59, [](const Loop&, Geometry&) { return std::vector<Loop>{}; })(sphere(20));
  const auto shrunk = [](const Vec3& p) -> Vec3 { return 0.1 * p + Vec3(2, 0, 0); };
  Geometry droplet = sphere(20);
  droplet.offsets.pop_back();
  droplet.corners.resize(droplet.offsets.back());
  const TriangleMesh solid =
      repaired_solid(clean(merged(holed, mapped(droplet, shrunk))), "ball").mesh;
  EXPECT_THAT(twin_edges(solid), testing::Each(testing::Ge(0)));
  EXPECT_NEAR(winding_number(solid, {0.3, 0.2, 0.1}), 1, 1e-9);
  EXPECT_NEAR(winding_number(solid, {2, 0, 0}), 1, 1e-9);
  EXPECT_NEAR(winding_number(solid, {1.5, 0, 0}), 0, 1e-9);
  EXPECT_THAT([] { return repaired_solid(clean(sheet(4)), "lid"); },
              is_refused("lid", "open at face"));
}

}  // namespace
}  // namespace sinew::test::messy
