#include "core/geometry/point_values.h"
#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

client::Rig wig_stock() {
  client::Rig rig = stored_rig("wig");
  for (const std::string head : {"source", "target"}) {
    const Geometry net = uploaded(rig, head + "_curvenet");
    Geometry marks{.source = "marks", .origin = net.origin, .points = net.points.leftCols(4)};
    marks.set_attribute(
        {"name", Domain::kPoint, 1, std::vector<std::int32_t>{0, 1, 2, 3}, {"a", "b", "c", "d"}});
    rig.upload(head + "_marks", marks);
  }
  const Geometry target = uploaded(rig, "target");
  const Vec3 centre = bounds(target.positions()).center();
  rig.upload("target_cap", cap_of(target, 0.3));
  rig.upload("swollen", mapped(target, [&](const Vec3& p) {
               return Vec3(p + 0.3 * std::max(centre.y() + 1 - p.y(), 0.0) * (p - centre));
             }));
  Geometry hair = uploaded(rig, "hair");
  hair.set_attribute(constant_attribute("width", 0.01));
  rig.upload("wide_hair", hair);
  rig.upload("wide_refit",
             mapped(hair, [](const Vec3& p) { return Vec3(1.8 * p + Vec3(3, 0, 0)); }));
  return rig;
}

std::vector<SceneRecipe> wig_recipes() {
  return {
      {"picture", wig_stock, "shown", 2, R"(tile_size: 48 views: VIEW_SIDE panels {
         caption: "a" bodies {node: "source"} hair {node: "hair"} faults {node: "source_marks"}
         interior {node: "source_curvenet"} attribute: "uv"} panels {bodies {node: "target"}})"},
      {"follow_surface", wig_stock, "moving_scalp", 2},
      {"cut_hair", wig_stock, "cut", 2,
       R"(hair {node: "hair"} source {node: "source"} length: 1.2)"},
      {"propose_curvenet", wig_stock, "proposal", 2},
      {"fit_curvenet",
       wig_stock,
       "fit",
       2,
       R"(source_landmarks {node: "source_marks"}
         target_landmarks {node: "target_marks"})",
       "",
       {{"scalp", "With landmarks, it only says which part of the head weighs most."}}},
      {"fit_curvenet", wig_stock, "fit", 2, R"(target_scalp {node: "target_cap"})"},
      {"conform_scalp", wig_stock, "scalp", 2},
      {"build_shell", wig_stock, "coarse_shell", 2, "vertex_count: 300"},
      {"refit_shells",
       wig_stock,
       "shells",
       2,
       R"(target {node: "swollen"})",
       "",
       {{R"(layers\.name)", "It only names an output."}}},
      {"follow_shell", wig_stock, "hair_follow", 2},
      {"seat_hair",
       wig_stock,
       "seated",
       2,
       R"(source {node: "source"} target {node: "swollen"}
         rest_scalp {node: "proposal" output: "scalp"} posed_scalp {node: "scalp"}
         layers {name: "hair" rest_hair {node: "hair"} posed_hair {node: "hair_follow"}
                 shaped_hair {node: "hair"}})",
       "",
       {{R"(layers\.name)", "It only names an output."}}},
      {"measure_refit",
       wig_stock,
       "hair_quality",
       2,
       R"(other_rest_hair {node: "hair"} other_posed_hair {node: "hair_result"})",
       "",
       {{"other_.*", "They matter only where a crown has grown bare."}}},
      {"carry_curvenet",
       wig_stock,
       "carry",
       2,
       "",
       "",
       {{"target", "It only serves to refuse a net that is off it."}}},
      {"propose_shaping",
       wig_stock,
       "coarse_shaping",
       2,
       "",
       "",
       {{"source", "It only tells the roots, and which way the head faces."}}},
      {"shape_shell", wig_stock, "hair_shape", 2,
       R"(edits {knot: 9 translate {z: 0.05} rotate {z: 5} scale: 1.1})"},
      {"attach_hair",
       wig_stock,
       "hair_result",
       2,
       R"(rest_hair {node: "wide_hair"}
         posed_hair {node: "wide_refit" output: "value"} scale_widths: true)",
       "",
       {{"source", "It only tells which end of a strand is its root."}}},
      {"landmark_refit", wig_stock, "rigid", 2},
      {"grow_hair", wig_stock, "hair_grow", 2,
       R"(operators {curl {radius: 0.02} mask {node: "stripes"}})"},
      {"transfer_map", wig_stock, "hair_map", 2, R"(map {node: "stripes"})"},
  };
}

const SchemaScenes kWigScenes(wig_recipes);

}  // namespace
}  // namespace sinew::test
