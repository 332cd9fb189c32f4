#include "core/creature/muscles.h"
#include "tests/core/creature/muscle/posed_muscles.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::muscle_tests {
namespace {

TEST(MuscleCollisions, FailAFigureWhereAColliderPiercesThem) {
  for (const auto& [height, pierced] : {std::pair(0.3, 0), {0.17, 0}, {0.03, 1}}) {
    const Vec3 centre(0.5, height, 0);
    Geometry particle;
    particle.set_positions(centre);
    particle.set_attribute({"radius", Domain::kPoint, 1, std::vector{0.2F}});
    const Geometry ball =
        mapped(sphere(32), [&](const Vec3& p) -> Vec3 { return centre + 0.2 * p; });
    for (const Geometry& collider : {particle, ball}) {
      Report report;
      std::ignore = Muscles({straight_muscle()})
                        .pose(held({unmoved(), unmoved()}), {.colliders = {&collider}}, report);
      EXPECT_EQ(report.figures.back().name, "pierced_count");
      EXPECT_EQ(report.figures.back().value, pierced) << height;
      EXPECT_EQ(report.figures.back().is_within_limit(), pierced == 0);
    }
  }
}

TEST(MuscleCollisions, CollidersPushThemAside) {
  const double volume = enclosed_volume(muscle_mesh(Muscles({straight_muscle()}).rest()));
  const Vec3 centre(0.5, -0.22, 0);
  Geometry particle;
  particle.set_positions(centre);
  const auto pushed_by = [](const Geometry& collider) {
    return posed_muscle(straight_muscle(), held({unmoved(), unmoved()}),
                        {.colliders = {&collider}});
  };
  EXPECT_THAT([&] { pushed_by(particle); }, is_refused("radius"));
  particle.set_attribute({"radius", Domain::kPoint, 1, std::vector{0.2F}});
  const Geometry ball = mapped(sphere(32), [&](const Vec3& p) -> Vec3 { return centre + 0.2 * p; });
  for (const Geometry& collider : {particle, ball}) {
    const Geometry mesh = muscle_mesh(pushed_by(collider));
    // It began 0.1 deep.
    EXPECT_NEAR((mesh.positions().colwise() - centre).colwise().norm().minCoeff(), 0.2, 0.01);
    EXPECT_NEAR(enclosed_volume(mesh) / volume, 1, 0.005);
  }
  expect_no_pop([&](double t) {
    particle.set_positions(Vec3(0.5, t - 0.5, 0.01));
    return pushed_by(particle);
  });
  EXPECT_EQ(control_points(pushed_by(particle)),
            control_points(Muscles({straight_muscle()}).rest()));
}

}  // namespace
}  // namespace sinew::test::muscle_tests
