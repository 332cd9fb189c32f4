#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"

namespace sinew::test {
namespace {

client::Rig shapes_stock() {
  client::Rig rig = stored_rig("shapes");
  merge_text(R"(
    nodes {name: "pair" shape_rig {voxel_size: 0.25
      shapes {name: "left" parts: "left" sphere {radius: 0.9}}
      shapes {name: "right" parts: "right" translate {x: 0.8} ellipsoid {radii {x: 1 y: 0.5 z: 0.6}}}}
      tracks {parameter: "shapes.right.rotate.z" keys {time: 1} keys {time: 9 value: 60}}}
    nodes {name: "twin" shape_rig {voxel_size: 0.25
      shapes {name: "both" parts: ["left", "right"] sphere {radius: 0.5}}}}
    nodes {name: "pair_mesh" mesh_field {field {node: "pair"}}})",
             rig.message);
  return rig;
}

client::Rig glsl_stock() {
  client::Rig rig = stored_rig("glsl");
  rig.upload("drifting", Document{"drifting", Document::Format::kGlsl, R"(
      uniform vec3 centre; uniform vec3 second; uniform vec3 other = vec3(0.0);
      float sdf(vec3 p) { return min(length(p - centre) - 0.9, length(p - second + other) - 0.5); })"});
  return rig;
}

std::vector<SceneRecipe> implicit_recipes() {
  return {
      {"transfer_attributes", shapes_stock, "spread", 2, R"(source {node: "painted"}
         target {node: "pair_mesh"} attributes: "core" falloff: 0.5)"},
      {"shape_rig", shapes_stock, "body", 3, R"(voxel_size: 0.2
         bounds {min {x: -0.8 y: -0.8 z: -0.8} max {x: 0.8 y: 0.8 z: 0.8}}
         shapes {name: "ball" sphere {radius: 0.9} parts: "core"}
         shapes {name: "arm" group {} translate {x: 0.5}}
         shapes {name: "a" parent: "arm" capsule {start {y: 0.6} end {y: 0.6 z: 0.4} radius: 0.3}}
         shapes {name: "b" parent: "arm" ellipsoid {radii {x: 0.5 y: 0.3 z: 0.4}} translate {y: -0.6}}
         shapes {name: "cut" parent: "arm" operation: OPERATION_SUBTRACT sphere {radius: 0.45}}
         shapes {name: "c" box {size {x: 0.6 y: 0.6 z: 0.6} rounding: 0.1} translate {x: -0.5 y: 0.5}}
         shapes {name: "d" round_cone {start {x: -0.6 y: -0.5} end {x: -0.6 z: 0.5}
                                       start_radius: 0.3 end_radius: 0.25}}
         shapes {name: "e" torus {radius: 0.8 tube_radius: 0.25}})"},
      {"glsl_field", glsl_stock, "body", 3, R"(code {node: "drifting"} voxel_size: 0.2
         bounds {min {x: -0.8 y: -0.8 z: -0.8} max {x: 0.8 y: 0.8 z: 0.8}}
         uniforms {name: "centre" value: [0, 0.1, 0]} uniforms {name: "second" value: [0.5, 0, 0]}
         proxies {uniform: "centre" radius: 0.9} proxies {uniform: "second" radius: 0.4})",
       R"(tracks {parameter: "uniforms.0.value.0" keys {time: 1} keys {time: 9 value: 0.2}})"},
      {"mesh_field", shapes_stock, "meshed", 3, R"(field {node: "pair"} voxel_size: 0.25)"},
      {"mesh_to_volume", shapes_stock, "volume", 2, R"(mesh {node: "nest"} voxel_size: 0.25)"},
      {"part_masks", shapes_stock, "marked", 2, R"(mesh {node: "grown"} field {node: "pair"} masks {
         name: "tint" region {part: "left"} region {part: "right"} value: 0.5})"},
      {"isolate_region", shapes_stock, "region", 2, R"(voxel_size: 0.25 terms {mesh {node: "nest"}}
         terms {mesh {node: "pebble"} offset: 2} attributes {name: "tint" value: 0.5})"},
      {"ray_distance", shapes_stock, "thick", 4, R"(mesh {node: "pair_mesh"} blur: 0.1)"},
      {"ray_distance", shapes_stock, "thick", 4,
       R"(mesh {node: "pair_mesh"} blur: 0.1 per_frame: true)"},
      {"circuits", shapes_stock, "nested", 4, R"(body {node: "pair_mesh"}
         proxies {node: "pair" output: "proxies"}
         nests {surface {node: "pair_mesh"} anchor: "right" count: 4 carried {node: "pebble"}})"},
  };
}

const SchemaScenes kImplicitScenes(implicit_recipes);

}  // namespace
}  // namespace sinew::test
