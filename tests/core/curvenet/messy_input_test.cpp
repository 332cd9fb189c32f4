#include "tests/support/messy_input.h"

#include <gtest/gtest.h>

#include "core/curvenet/profile_mover.h"
#include "tests/support/spoilers.h"

namespace sinew::test::messy {
namespace {

TEST(MessyInput, ProfileMover) {
  const Vec3 x = Vec3::UnitX();
  const Vec3 y = Vec3::UnitY();
  const Vec3 z = Vec3::UnitZ();
  const Geometry rings =
      mapped(polylines({{x, y, -x, -y, x}, {y, z, -y, -z, y}, {z, x, -z, -x, z}}),
             Similarity{random_similarity(3).rotation, 1.05});
  expect_clean_results(sphere(14, 0.05), gap_of_twins,
                       [&](const Geometry& mesh, const Vec3& place) {
                         const Geometry net = moved(rings, place);
                         return ProfileMover::bind(mesh, net).evaluate(curled(net, place));
                       });
}

}  // namespace
}  // namespace sinew::test::messy
