#include "core/geometry/point_values.h"
#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/dressed.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

client::Rig wrap_stock() {
  client::Rig rig = stored_rig("wrap");
  Geometry ball = uploaded(rig, "ball");
  rig.upload("ball_cap", cap_of(ball, 0.1));
  rig.upload("egg_cap", cap_of(uploaded(rig, "egg"), 0.1));
  ball.set_attribute(point_attribute("loose", (ball.points.row(0).array() > 0.8F).matrix()));
  ball.set_attribute(point_attribute("other", (ball.points.row(2).array() > 0.8F).matrix()));
  rig.upload("ball", ball);
  return rig;
}

/// The anatomies differ from those that would be found: each takes the hat for skin.
client::Rig dressed_stock() {
  client::Rig rig;
  const Geometry mesh = dressed_bust();
  rig.upload("one", mesh);
  rig.upload("other", mapped(mesh, [](const Vec3& p) -> Vec3 { return p * (1 + 0.3 * p.y()); }));
  for (const std::string name : {"one", "other"}) {
    v1::FindAnatomy& node = *rig.node(name + "_anatomy").mutable_find_anatomy();
    *node.mutable_mesh() = client::input(name);
    node.set_skin("b");
    node.mutable_head()->set_y(0.02);  // With no face, it is not plainly a head.
  }
  return rig;
}

client::Rig profile_stock() { return stored_rig("profile"); }

std::vector<SceneRecipe> wrap_recipes() {
  const std::vector<IdleFields> idle = {
      {"(source|target)_anatomy", "An affine wrap uses no anatomy.", "MODE_AFFINE"}};
  return {
      {"wrap", wrap_stock, "marked", 2, R"(source {node: "ball"} target {node: "egg"}
         source_landmarks {node: "ball_marks"} target_landmarks {node: "egg_marks"})",
       "", idle},
      {"wrap", wrap_stock, "masked", 2,
       R"(source {node: "ball"} target {node: "egg"} masked: "loose"
         source_mask {node: "ball_cap"} target_mask {node: "egg_cap"}
         source_curves {node: "ball_belt"} target_curves {node: "egg_belt"})",
       "", idle},
      {"wrap", dressed_stock, "dressed", 1, R"(source {node: "one"} target {node: "other"}
         source_anatomy {node: "one_anatomy"} target_anatomy {node: "other_anatomy"})",
       "", idle},
      {"profile_mover", profile_stock, "mover", 3},
  };
}

const SchemaScenes kWrapScenes(wrap_recipes);

}  // namespace
}  // namespace sinew::test
