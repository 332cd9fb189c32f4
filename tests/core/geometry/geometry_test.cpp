#include "core/geometry/point_values.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(Geometry, DeformingTurnsNormalsAndPassesTheRestThrough) {
  Geometry mesh = sheet(1);
  mesh.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>(12, 0.5F)});
  mesh.set_attribute({"id", Domain::kElement, 1, std::vector<std::int32_t>{7}});
  const Geometry upright = mapped(mesh, [](const Vec3& p) { return Vec3(p.x(), 0, p.y()); });
  const Eigen::Vector3f turned = Eigen::Vector3f(1, -1, 1).normalized();
  EXPECT_TRUE(point_values(upright, "normal", 3).isApprox(turned.replicate(1, 4)));
  EXPECT_THAT(std::get<1>(upright.find_attribute("id")->values), testing::ElementsAre(7));
}

TEST(Geometry, ARenumberedMeshIsNotAPoseOfTheOriginal) {
  EXPECT_THAT([] { require_same_topology(sheet(3), shuffled(sheet(3), 1)); },
              is_refused("renumbered"));
  EXPECT_THAT([] { require_same_topology(sheet(3), sheet(4)); }, is_refused("25 points", "has 16"));
}

}  // namespace
}  // namespace sinew::test
