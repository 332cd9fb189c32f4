// Defaults that depend on other values are stated in words, which no test can read.

#include <gtest/gtest.h>

#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

Points solved_points(const SchemaScene& scene, const std::string& output) {
  return Service().client.solve(scene.rig, {{scene.frame}}).geometry(output).points;
}

TEST(DerivedDefaults, OfADynamicSkinAt24FramesASecondWithYUp) {
  SchemaScene scene = SchemaScenes::of_kind("skin").back();
  v1::Skin& skin = *scene.rig.node(scene.node).mutable_skin();
  ASSERT_EQ(skin.solver(), v1::Skin::SOLVER_DYNAMIC);
  skin.clear_gravity_acceleration();
  skin.mutable_dynamics()->clear_substeps();
  const Points unset = solved_points(scene, "mesh");
  merge_text("gravity_acceleration {y: -9.81} dynamics {start_frame: 1 substeps: 4}", skin);
  EXPECT_TRUE(solved_points(scene, "mesh") == unset);
}

TEST(DerivedDefaults, StrandsAreNotRigid) {
  SchemaScene scene = SchemaScenes::of_kind("seat_hair").front();
  const Points unset = solved_points(scene, "hair");
  scene.rig.node(scene.node).mutable_seat_hair()->mutable_layers(0)->set_rigid(false);
  EXPECT_TRUE(solved_points(scene, "hair") == unset);
}

}  // namespace
}  // namespace sinew::test
