#include "client/examples/bust.h"
#include "tests/schema/scenes.h"
#include "tests/support/dressed.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

client::Rig anatomy_stock() {
  client::Rig rig;
  const Geometry mesh = dressed_bust();
  rig.upload("mesh", mesh);
  rig.upload("posed", mapped(mesh, Similarity{Mat3::Identity(), 1.1}));
  rig.upload("hair", examples::bob(30));
  Geometry marks{.source = "marks", .points = Points::Zero(3, 1)};
  marks.set_attribute({"name", Domain::kPoint, 1, std::vector<std::int32_t>{0}, {"waist"}});
  rig.upload("marks", marks);
  *rig.node("found").mutable_find_anatomy()->mutable_mesh() = client::input("mesh");
  return rig;
}

std::vector<SceneRecipe> anatomy_recipes() {
  return {
      {"find_anatomy",
       anatomy_stock,
       "found",
       1,
       R"(landmarks {node: "marks"})",
       "",
       {{"character|on_head|head.*|keeps_up",
         "They only settle what is in doubt, and this head is plain."},
        {"skin|inner|hair|headwear|worn|carried|floor|ignored",
         "They name parts, which no other text does."}}},
      {"pose_anatomy", anatomy_stock, "moved", 1,
       R"(anatomy {node: "found"} posed_mesh {node: "posed"})"},
      {"tuck_hair", anatomy_stock, "tucked", 1,
       R"(hair {node: "hair"} target {node: "found"} tucks: true)"},
  };
}

const SchemaScenes kAnatomyScenes(anatomy_recipes);

}  // namespace
}  // namespace sinew::test
