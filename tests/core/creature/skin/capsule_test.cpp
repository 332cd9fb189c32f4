#include "core/creature/skin/capsule.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {
namespace {

TEST(Capsule, HoldsAnInnerBodyClosely) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity place = random_similarity(seed);
    const Positions cloud = place.apply(Positions::Random(3, 1 + seed * seed));
    const Capsule loose = Capsule::around(cloud);
    for (const auto& point : cloud.colwise()) ASSERT_LT(loose.distance(point), 1e-9) << seed;
    const Capsule spindle =
        Capsule::around(place.apply(Vec3(1, 8, 1).asDiagonal() * sphere(12).positions()));
    EXPECT_NEAR(spindle.distance(place(Vec3(3, 0, 0))) / place.scale, 2, 0.05) << seed;
  }
}

}  // namespace
}  // namespace sinew::test::skin_tests
