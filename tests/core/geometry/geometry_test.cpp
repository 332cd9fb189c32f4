#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Geometry, DeformingRecomputesNormalsAndPassesTheRestThrough) {
  Geometry mesh = sheet(1);
  mesh.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>(12, 0.5F)});
  mesh.set_attribute({"id", Domain::kElement, 1, std::vector<std::int32_t>{7}});
  const Geometry upright = mapped(mesh, [](const Vec3& p) { return Vec3(p.x(), 0, p.y()); });
  EXPECT_THAT(std::get<0>(upright.find_attribute("normal")->values),
              testing::ElementsAre(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0));
  EXPECT_THAT(std::get<1>(upright.find_attribute("id")->values), testing::ElementsAre(7));
}

TEST(Geometry, ARenumberedMeshIsNotAPoseOfTheOriginal) {
  EXPECT_THAT([] { require_same_topology(sheet(3), shuffled(sheet(3), 1)); },
              is_refused("renumbered"));
  EXPECT_THAT([] { require_same_topology(sheet(3), sheet(4)); }, is_refused("25 points", "has 16"));
}

}  // namespace
}  // namespace sinew::test
