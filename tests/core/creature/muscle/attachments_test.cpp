#include "core/creature/muscles.h"
#include "tests/core/creature/muscle/posed_muscles.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::muscle_tests {
namespace {

using Eigen::Affine3d;

TEST(MuscleAttachments, RidesOnAMesh) {
  const std::vector<Muscle> muscles = {sculpted_muscle()};
  const Geometry rest = sphere(12, 0.1);
  const Similarity move = random_similarity(3);
  const auto moved = mesh_motion(muscles, rest, [&](double) { return mapped(rest, move); });
  // The mesh's points are floats.
  EXPECT_LT(largest_gap(control_points(posed_muscle(muscles[0], moved)),
                        move.apply(control_points(Muscles(muscles).rest()))),
            1e-4);

  const Geometry flat = sheet(8);
  const auto stretched = mesh_motion(muscles, flat, [&](double) {
    return mapped(flat, [](const Vec3& p) { return Vec3(1.3 * p.x(), p.y(), p.z()); });
  });
  const Nurbs longer = posed_muscle(muscles[0], stretched);
  EXPECT_NEAR(control_points(longer).row(0).maxCoeff(), 1.3, 1e-6);
  EXPECT_NEAR(textbook_volume(longer) / textbook_volume(Muscles(muscles).rest()), 1, 1e-5);
  EXPECT_THROW(mesh_motion(muscles, rest, [&](double) { return sheet(2); })(0), InputError);
}

TEST(MuscleAttachments, TwoJointsCarryAPointRoundTheirHinge) {
  Character arm{.source = "arm.glb"};
  arm.joints = {{.name = "upper"},
                {.name = "lower", .parent = 0, .translation = {1, 0, 0}, .bind = shift_by(1)}};
  arm.joints[1].rotation = Eigen::AngleAxisd(2, Vec3::UnitZ());
  Muscle muscle{
      .name = "triceps",
      .path = {
          {{0, -0.1, 0}, "upper"}, {{1, -0.1, 0}, "upper", "lower"}, {{1.2, -0.1, 0}, "lower"}}};
  const std::vector<Affine3d> maps = skeleton_motion({muscle}, arm)(0);
  ASSERT_EQ(maps.size(), 3U);
  for (int k = 0; k < 3; ++k) EXPECT_TRUE(maps[k].isApprox(turn_about({1, 0, 0}, k), 1e-9)) << k;
  arm.joints[1].scale.setZero();
  EXPECT_TRUE(skeleton_motion({muscle}, arm)(0)[1].matrix().allFinite());
  muscle.path[2].joint = "wrist";
  EXPECT_THAT([&] { std::ignore = skeleton_motion({muscle}, arm); },
              is_refused("triceps", "wrist"));
}

}  // namespace
}  // namespace sinew::test::muscle_tests
