#include "core/mesh/triangle_mesh.h"
#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

/// Short strands on the front of a head, under its middle.
Geometry whiskers_of(const Geometry& head) {
  const TriangleMesh skin = clean(head).mesh;
  const Eigen::AlignedBox3d box = bounds(skin.vertices);
  std::vector<std::vector<Vec3>> strands;
  for (int t = 0; t < skin.triangle_count(); ++t) {
    const Vec3 root = skin.centre(t);
    const Vec3 normal = skin.vector_area(t).normalized();
    const Vec3 share = (root - box.min()).cwiseQuotient(box.sizes());
    const Vec3 step = 0.02 * box.sizes().y() * normal;
    if (normal.z() > 0.6 && share.z() > 0.7 && share.y() < 0.42)
      strands.push_back({root, root + step, root + 2 * step});
  }
  return polylines(strands);
}

client::Rig whiskered_stock() {
  client::Rig rig = stored_rig("wig");
  const Geometry source = uploaded(rig, "source");
  rig.upload("mixed", merged(uploaded(rig, "hair"), whiskers_of(source)));
  rig.upload("wider",
             mapped(source, [](const Vec3& p) { return Vec3(1.2 * p.x(), p.y(), p.z()); }));
  rig.upload("mirrored", mapped(source, [](const Vec3& p) { return Vec3(-p.x(), p.y(), p.z()); }));
  const Eigen::AlignedBox3d box = bounds(source.positions());
  rig.upload("leaning", mapped(source, [&](const Vec3& p) {
               return Vec3(p + 0.5 * std::max(box.center().y() - p.y(), 0.0) * Vec3::UnitZ());
             }));
  rig.upload("cap", cap_of(source, 0.3));
  const Geometry net = uploaded(rig, "source_curvenet");
  rig.upload("marks",
             Geometry{.source = "marks", .origin = net.origin, .points = net.points.leftCols(4)});
  merge_text(R"(split_hair {hair {node: "mixed"} source {node: "source"}})", rig.node("split"));
  merge_text(R"(ride_skin {hair {node: "split" output: "skin"} source {node: "source"}
                           target {node: "target"}})",
             rig.node("ride"));
  merge_text(R"(follow_surface {geometry {node: "proposal" output: "scalp"}
                                rest_surface {node: "source"} posed_surface {node: "wider"}})",
             rig.node("wider_scalp"));
  return rig;
}

std::vector<SceneRecipe> skin_hair_recipes() {
  return {
      {"split_hair", whiskered_stock, "split", 2},
      {"ride_skin", whiskered_stock, "ride", 2,
       R"(target {node: "mirrored"} source_landmarks {node: "marks"} target_landmarks {node: "marks"})"},
      {"fit_scalp", whiskered_stock, "fitted", 2,
       R"(source {node: "source"} scalp {node: "proposal" output: "scalp"} target {node: "leaning"})"},
      {"fit_scalp",
       whiskered_stock,
       "fitted",
       2,
       R"(source {node: "source"} scalp {node: "proposal" output: "scalp"} target {node: "leaning"}
         source_landmarks {node: "marks"} target_landmarks {node: "marks"})",
       "",
       {{".*", "A bust with no face gets no scalp from landmarks."}}},
      {"join_hair",
       whiskered_stock,
       "join",
       2,
       R"(hair {node: "mixed"} source {node: "source"}
         scalp_hair {node: "seat" output: "hair"} skin_hair {node: "ride"})",
       "",
       {{"hair|source", "They only tell which strand is in which part."}}},
      {"conform_scalp", whiskered_stock, "scalp", 2,
       R"(fitted_scalp {node: "wider_scalp"} rest_curvenet {node: "source_curvenet"})"},
      {"measure_refit", whiskered_stock, "hair_quality", 2,
       R"(rest_skin_hair {node: "split" output: "skin"} posed_skin_hair {node: "ride"})"},
      {"grow_hair", whiskered_stock, "whisker_grow", 2,
       R"(rest_guides {node: "split" output: "skin"} posed_guides {node: "ride"} count: 200
         source {node: "source"} target {node: "target"}
         rest_scalp {node: "proposal" output: "scalp"} posed_scalp {node: "scalp"}
         rest_patch {node: "split" output: "patch"} posed_patch {node: "ride" output: "patch"})"},
  };
}

const SchemaScenes kSkinHairScenes(skin_hair_recipes);

}  // namespace
}  // namespace sinew::test
