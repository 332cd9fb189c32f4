#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

constexpr const char* kFullTail = R"(
  count: 8 joint_count: 6 seed: 5 length: 1 variation: 1 layer_gap: 0.003
  bunch: 0.3 gathers {amount: 0.4} splits {gap: 0.1} bow_profile: [0, 0.5, 1]
  dynamics: 0.8 sway: 0.05 robe_hold: 0.5 feather {node: "bowed"} robe {node: "roof"})";

client::Rig tail_stock() {
  client::Rig rig = stored_rig("tail");
  const auto plane = [](double height, double tilt) {
    return mapped(sheet(2), [=](const Vec3& p) {
      return Vec3(3 * p.x(), height + tilt * p.y(), -3 * p.y());
    });
  };
  rig.upload("floor", plane(-0.02, 0.6));
  rig.upload("slope", plane(2.2, 0.3));
  rig.upload("roof", plane(0.11, -0.2));
  rig.upload("wall",
             mapped(sheet(2), [](const Vec3& p) { return Vec3(2 * p + Vec3(0, 2, -0.5)); }));
  rig.upload("bowed",
             grid(2, 4, [](double u, double v) { return Vec3(0.1 * (u - 0.5), v, 0.05 * v * v); }));
  const auto guides = [](double height) {
    return polylines({{{0.02, 0, 0}, {0.3, height, -0.4}, {0.7, 2 * height, -0.7}},
                      {{-0.02, 0, 0}, {-0.3, height, -0.4}, {-0.7, 2 * height, -0.7}}});
  };
  add_motion(rig, "guides", guides(0), guides(0.2));
  return rig;
}

std::vector<SceneRecipe> tail_recipes() {
  const std::string posed_tail = std::string(kFullTail) + R"(
    translate {y: 0.1} fan: 90 curl: -40 layer_count: 2
    layer_layouts {share: 2} layer_layouts {length: 0.7}
    spokes {lift: 2 joints {x: 1} joints {y: 2}} spokes {} spokes {} ground {normal {x: 0.1 y: 1 z: 0.1}})";
  const std::string guided_tail =
      std::string(kFullTail) +
      R"(layer_count: 2 guides {node: "guides"} ground {mesh {node: "floor"}})";
  return {
      {"tail", tail_stock, "posed", 5, posed_tail,
       R"(tracks {parameter: "swing" keys {time: 1} keys {time: 4 value: 30}})"},
      {"tail",
       tail_stock,
       "guided",
       5,
       guided_tail,
       "",
       {{R"(ground\.normal\.[xz])", "On a mesh, it only tells which side is up."}}},
      {"measure_tail", tail_stock, "quality", 2,
       R"(robe {node: "wall" output: "value"} ground {point {y: 2.5} normal {x: 0.1 y: 1 z: 0.1}})"},
      {"measure_tail",
       tail_stock,
       "on_mesh",
       2,
       R"(feathers {node: "tail"} ground {mesh {node: "slope"}})",
       "",
       {{R"(ground\.normal\.[xyz])", "On a mesh, it only tells which side is up."}}},
  };
}

const SchemaScenes kTailScenes(tail_recipes);

}  // namespace
}  // namespace sinew::test
