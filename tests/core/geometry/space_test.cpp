#include "core/geometry/space.h"

#include <gtest/gtest.h>

#include "client/examples/arm.h"
#include "core/creature/skinning.h"
#include "core/geometry/defects.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(ChangeOfSpace, ScalesEveryLengthAndNothingElse) {
  Geometry dot = polylines({{{0, 1, 0}}});
  const std::vector<std::string> lengths = {"width", "radius", "up_radius", "ray_distance", "fat"};
  for (const std::string& name : lengths)
    dot.set_attribute({name, Domain::kPoint, 1, std::vector<float>{2}});
  dot.set_attribute({"ray_multiplier", Domain::kPoint, 1, std::vector<float>{2}});
  dot.set_attribute({"velocity", Domain::kPoint, 3, std::vector<float>{2, 0, 0}});
  Geometry changed = dot;
  change_space(changed, {.scale = 10});
  const Vec3 place = dot.position(0);
  scale_lengths(dot, 10);
  EXPECT_EQ(dot.position(0), place);
  for (const Geometry* scaled : {&dot, &changed}) {
    for (const Attribute& attribute : scaled->attributes)
      EXPECT_EQ(std::get<0>(attribute.values)[0], attribute.name == "ray_multiplier" ? 2 : 20)
          << attribute.name;
  }
}

TEST(ChangeOfSpace, PosesAChangedCharacterAsItChangesThePose) {
  SpaceChange change{usual_axes(Vec3::UnitZ()).rotation(), 100, Vec3(1, 2, 3)};
  change.turn.col(0) *= -1;
  Character arm = examples::arm();
  Geometry expected = skinned_mesh(arm, 0.7);
  change_space(expected, change);
  change_space(arm, change);
  EXPECT_LT(largest_gap(skinned_mesh(arm, 0.7), expected), 1e-3);
}

TEST(ChangeOfSpace, KeepsMirroredFacesOutwardsWithTheirUvs) {
  Geometry ball = sphere(6);
  ball.set_attribute({"which", Domain::kCorner, 1, ball.corners});
  change_space(ball, {Vec3(-1, 1, 1).asDiagonal()});
  EXPECT_EQ(std::get<1>(ball.find_attribute("which")->values), ball.corners);
  for (const Defect& defect : find_defects(ball)) EXPECT_NE(defect.name, "inside_out");
}

}  // namespace
}  // namespace sinew::test
