#include "tests/schema/scenes.h"

#include <google/protobuf/text_format.h>

#include <stdexcept>

#include "client/job/job.h"
#include "core/geometry/point_values.h"
#include "server/nodes/kinds.h"
#include "tests/fuzz/subjects.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

/// A node of one of release 1's jobs, or a new one. `fields` are merged into it.
struct Recipe {
  const char* kind;
  const char* job;
  const char* node;
  double frame;
  const char* fields = "";
  const char* tracks = "";
};

constexpr const char* kFullTail = R"(
  count: 8 joint_count: 6 seed: 5 length: 1 variation: 1 layer_gap: 0.003
  bunch: 0.3 gathers {amount: 0.4} splits {gap: 0.1} bow_profile: [0, 0.5, 1]
  dynamics: 0.8 sway: 0.05 robe_hold: 0.5 feather {node: "bowed"} robe {node: "roof"})";

std::vector<Recipe> recipes() {
  static const std::string posed_tail = std::string(kFullTail) + R"(
    translate {y: 0.1} fan: 90 curl: -40 layer_count: 2
    layer_layouts {share: 2} layer_layouts {length: 0.7}
    spokes {lift: 2 joints {x: 1} joints {y: 2}} spokes {} spokes {} ground {normal {x: 0.1 y: 1 z: 0.1}})";
  static const std::string guided_tail =
      std::string(kFullTail) +
      R"(layer_count: 2 guides {node: "guides"} ground {mesh {node: "floor"}})";
  static const std::string skin_forces = R"(
    gravity: 0.5 gravity_acceleration {y: -9} force_acceleration {x: 3} pressure_acceleration: 2
    dynamics {run_up_frames: 1 substeps: 2} iterations: 3 )";
  static const std::string on_character = skin_forces + R"(
    driver {node: "skinned"} fat_keep: 0.95
    paint {name: "mass" attribute: "bend" low: 0.5 high: 2} paint {name: "stretch" attribute: "slide"})";
  static const std::string on_driver = skin_forces + R"(
    rest {node: "cloth"} driver {node: "waving"} bound: 0.2 reach: 0.3 spread: 0.1
    beneath {posed {node: "rising"}} beneath {posed {node: "roof"} rest {node: "roof"}}
    beneath {posed {node: "pebble"}} maps {node: "cloth"}
    paint {name: "attach" texture {node: "stripes"} low: 0.5})";
  const auto muscle = [](const std::string& carrier, const std::string& joints) {
    return carrier + R"( colliders {node: "knob"} muscles {
      name: "biceps" radius: 0.03 up_radius: 0.02 up {y: 1 z: 0.2} lift: 0.01 profile: [1, 0.8]
      activation: 0.1 gain: 0.5 jiggle: 1
      path {position {x: 0.02 y: 0.02} )" +
           (joints.empty() ? "" : R"(joint: "upper")") + R"(}
      path {position {x: 0.34 y: 0.03} )" +
           joints + "}}";
  };
  static const std::string on_joints =
      muscle(R"(character {node: "character"} setup_mesh {node: "maps"})",
             R"(joint: "fore" second_joint: "upper" second_share: 0.2)");
  static const std::string on_anatomy = muscle(R"(anatomy {node: "skinned"})", "");
  return {
      {"picture", "wig", "shown", 2, R"(tile_size: 48 views: VIEW_SIDE panels {
         caption: "a" bodies {node: "source"} hair {node: "hair"} faults {node: "source_marks"}
         interior {node: "source_curvenet"} attribute: "uv"} panels {bodies {node: "target"}})"},
      {"follow_surface", "wig", "moving_scalp", 2},
      {"wrap", "wrap", "marked", 2, R"(source {node: "ball"} target {node: "egg"}
         source_landmarks {node: "ball_marks"} target_landmarks {node: "egg_marks"})"},
      {"wrap", "wrap", "masked", 2, R"(source {node: "ball"} target {node: "egg"} masked: "loose"
         source_mask {node: "ball_cap"} target_mask {node: "egg_cap"}
         source_curves {node: "ball_belt"} target_curves {node: "egg_belt"})"},
      {"transfer_attributes", "shapes", "spread", 2, R"(source {node: "painted"}
         target {node: "pair_mesh"} attributes: "core" falloff: 0.5)"},
      {"profile_mover", "profile", "mover", 3},

      {"propose_curvenet", "wig", "proposal", 2},
      {"fit_curvenet", "wig", "fit", 2, R"(source_landmarks {node: "source_marks"}
         target_landmarks {node: "target_marks"})"},
      {"fit_curvenet", "wig", "fit", 2, R"(target_scalp {node: "target_cap"})"},
      {"conform_scalp", "wig", "scalp", 2},
      {"build_shell", "wig", "coarse_shell", 2, "vertex_count: 300"},
      {"refit_shells", "wig", "shells", 2},
      {"follow_shell", "wig", "hair_follow", 2},
      {"seat_hair", "wig", "seated", 2, R"(source {node: "source"} target {node: "swollen"}
         rest_scalp {node: "proposal" output: "scalp"} posed_scalp {node: "scalp"}
         layers {name: "hair" rest_hair {node: "hair"} posed_hair {node: "hair_follow"}
                 shaped_hair {node: "hair"}})"},
      {"measure_refit", "wig", "hair_quality", 2},
      {"carry_curvenet", "wig", "carry", 2},
      {"propose_shaping", "wig", "coarse_shaping", 2},
      {"shape_shell", "wig", "hair_shape", 2,
       R"(edits {knot: 9 translate {z: 0.05} rotate {z: 5} scale: 1.1})"},
      {"attach_hair", "wig", "hair_result", 2, R"(rest_hair {node: "wide_hair"}
         posed_hair {node: "wide_refit" output: "value"} scale_widths: true)"},
      {"landmark_refit", "wig", "rigid", 2},
      {"grow_hair", "wig", "hair_grow", 2,
       R"(operators {curl {radius: 0.02} mask {node: "stripes"}})"},
      {"transfer_map", "wig", "hair_map", 2, R"(map {node: "stripes"})"},

      {"shape_rig", "shapes", "body", 3, R"(voxel_size: 0.2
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
      {"glsl_field", "glsl", "body", 3, R"(code {node: "drifting"} voxel_size: 0.2
         bounds {min {x: -0.8 y: -0.8 z: -0.8} max {x: 0.8 y: 0.8 z: 0.8}}
         uniforms {name: "centre" value: [0, 0.1, 0]} uniforms {name: "second" value: [0.5, 0, 0]}
         proxies {uniform: "centre" radius: 0.9} proxies {uniform: "second" radius: 0.4})",
       R"(tracks {parameter: "uniforms.0.value.0" keys {time: 1} keys {time: 9 value: 0.2}})"},
      {"mesh_field", "shapes", "meshed", 3, R"(field {node: "pair"} voxel_size: 0.25)"},
      {"mesh_to_volume", "shapes", "volume", 2, R"(mesh {node: "nest"} voxel_size: 0.25)"},
      {"part_masks", "shapes", "marked", 2, R"(mesh {node: "grown"} field {node: "pair"} masks {
         name: "tint" region {part: "left"} region {part: "right"} value: 0.5})"},
      {"isolate_region", "shapes", "region", 2, R"(voxel_size: 0.25 terms {mesh {node: "nest"}}
         terms {mesh {node: "pebble"} offset: 2} attributes {name: "tint" value: 0.5})"},
      {"ray_distance", "shapes", "thick", 4, R"(mesh {node: "pair_mesh"} blur: 0.1)"},
      {"ray_distance", "shapes", "thick", 4,
       R"(mesh {node: "pair_mesh"} blur: 0.1 per_frame: true)"},
      {"circuits", "shapes", "nested", 4, R"(body {node: "pair_mesh"}
         proxies {node: "pair" output: "proxies"}
         nests {surface {node: "pair_mesh"} anchor: "right" count: 4 carried {node: "pebble"}})"},

      {"skinning", "skin", "bones", 4},
      {"skinning", "skin", "skinned", 4},
      {"muscles", "skin", "on_joints", 4, on_joints.c_str()},
      {"muscles", "skin", "on_anatomy", 4, on_anatomy.c_str()},
      {"skin", "skin", "skin", 3, on_character.c_str()},
      {"skin", "skin", "sheet", 3, on_driver.c_str()},
      {"propose_skin", "skin", "proposal", 2},

      {"tail", "tail", "posed", 5, posed_tail.c_str(),
       R"(tracks {parameter: "swing" keys {time: 1} keys {time: 4 value: 30}})"},
      {"tail", "tail", "guided", 5, guided_tail.c_str()},
      {"measure_tail", "tail", "quality", 2,
       R"(robe {node: "wall" output: "value"} ground {point {y: 2.5} normal {x: 0.1 y: 1 z: 0.1}})"},
      {"measure_tail", "tail", "on_mesh", 2,
       R"(feathers {node: "tail"} ground {mesh {node: "slope"}})"},
  };
}

template <class Message>
void merge_text(const std::string& text, Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message))
    throw std::logic_error("A scene does not parse: " + text);
}

Geometry ball_at(const Vec3& centre, double radius) {
  return mapped(sphere(6), [&](const Vec3& p) { return Vec3(centre + radius * p); });
}

/// From frame 1 to frame 9.
void add_motion(client::Rig& rig, const std::string& name, const Geometry& from,
                const Geometry& to) {
  for (const auto& [time, geometry] : {std::pair(1, &from), std::pair(9, &to)}) {
    v1::Upload::Sample& sample = *rig.node(name).mutable_upload()->add_samples();
    sample.set_time(time);
    *sample.mutable_value() = wire::encode(*geometry, rig.blobs);
  }
}

Geometry uploaded(client::Rig& rig, const std::string& name) {
  return wire::decode(rig.node(name).upload().value().geometry(), rig.blobs);
}

/// The faces in the top `share` of its height.
Geometry cap_of(const Geometry& mesh, double share) {
  const Eigen::AlignedBox3d box = bounds(mesh.positions());
  Geometry cap{.source = "cap", .kind = Kind::kMesh, .origin = mesh.origin, .points = mesh.points};
  for (int face = 0; face < mesh.element_count(); ++face) {
    if (mesh.position(mesh.element(face)[0]).y() > box.max().y() - share * box.sizes().y())
      cap.add_element(mesh.element(face));
  }
  return to_geometry(clean(cap).mesh, "cap", mesh.axes);
}

void add_wig_stock(client::Rig& rig) {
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
}

void add_wrap_stock(client::Rig& rig) {
  Geometry ball = uploaded(rig, "ball");
  rig.upload("ball_cap", cap_of(ball, 0.1));
  rig.upload("egg_cap", cap_of(uploaded(rig, "egg"), 0.1));
  ball.set_attribute(point_attribute("loose", (ball.points.row(0).array() > 0.8F).matrix()));
  ball.set_attribute(point_attribute("other", (ball.points.row(2).array() > 0.8F).matrix()));
  rig.upload("ball", ball);
}

void add_shapes_stock(client::Rig& rig) {
  merge_text(R"(
    nodes {name: "pair" shape_rig {voxel_size: 0.25
      shapes {name: "left" parts: "left" sphere {radius: 0.9}}
      shapes {name: "right" parts: "right" translate {x: 0.8} ellipsoid {radii {x: 1 y: 0.5 z: 0.6}}}}
      tracks {parameter: "shapes.right.rotate.z" keys {time: 1} keys {time: 9 value: 60}}}
    nodes {name: "twin" shape_rig {voxel_size: 0.25
      shapes {name: "both" parts: ["left", "right"] sphere {radius: 0.5}}}}
    nodes {name: "pair_mesh" mesh_field {field {node: "pair"}}})",
             rig.message);
}

void add_tail_stock(client::Rig& rig) {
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
}

void add_skin_stock(client::Rig& rig) {
  Geometry cloth = sheet(8);
  cloth.set_attribute(
      point_attribute("uv", (cloth.positions().topRows(2).array() / 2 + 0.5).matrix()));
  cloth.set_attribute(point_attribute("fat_keep", 0.8 * point_values(cloth, "uv", 2).row(0)));
  rig.upload("cloth", cloth);
  add_motion(rig, "waving", cloth, mapped(cloth, [](const Vec3& p) {
               return Vec3(p.x() + 0.3 * p.y() * p.y(), p.y(), -0.8 * p.x() * p.x());
             }));
  add_motion(rig, "rising", ball_at({0, 0, -0.6}, 0.5), ball_at({0.3, 0, 0.2}, 0.5));
  rig.upload("roof", mapped(sheet(2), [](const Vec3& p) { return Vec3(p - Vec3(0, 0, 0.25)); }));
  rig.upload("knob", ball_at({0.16, 0.07, 0}, 0.04));
  // Gravity acts only on skin that has turned, so this turns it about every axis.
  Character character = wire::decode(rig.node("character").upload().value().character(), rig.blobs);
  character.channels.push_back(
      {Channel::Target::kRotation, 0, {}, {0, 1}, {0, 0, 0, 1, 0.6F, 0, 0, 0.8F}});
  rig.upload("character", character);
  rig.node("skin").mutable_skin()->mutable_beneath(1)->clear_rest();
  // Two muscles bind twice as fast as four.
  rig.node("muscles").mutable_muscles()->mutable_muscles()->DeleteSubrange(2, 2);
}

client::Rig stocked_job(const std::string& name) {
  const v1::Job job = job::read_job(fuzz::seed_path(name + "/job.json"));
  client::Rig rig{job.rig()};
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored, job.units());
  rig.message.clear_outputs();
  rig.upload("stripes", Image{"stripes", 4, 2, 1, {255, 90, 200, 30, 60, 255, 120, 220}});
  rig.upload("pebble", ball_at({0.9, 0.5, -0.4}, 0.3));
  if (name == "wig") add_wig_stock(rig);
  if (name == "wrap") add_wrap_stock(rig);
  if (name == "shapes") add_shapes_stock(rig);
  if (name == "tail") add_tail_stock(rig);
  if (name == "skin") add_skin_stock(rig);
  if (name == "glsl") {
    rig.upload("drifting", Document{"drifting", Document::Format::kGlsl, R"(
      uniform vec3 centre; uniform vec3 second; uniform vec3 other = vec3(0.0);
      float sdf(vec3 p) { return min(length(p - centre) - 0.9, length(p - second + other) - 0.5); })"});
  }
  return rig;
}

/// A field is seen through its mesh and its parts. A checkpoint names all that it was made from,
/// whether that acted or not.
void watch(client::Rig& rig, const v1::Node& node) {
  for (const std::string& output : server::kind_of(node)->outputs(server::parameters_of(node))) {
    if (output == "checkpoint") continue;
    if (output != "field") {
      rig.add_output(output, client::input(node.name(), output));
      continue;
    }
    *rig.node("seen").mutable_mesh_field()->mutable_field() = client::input(node.name());
    v1::PartMasks& masks = *rig.node("seen_parts").mutable_part_masks();
    *masks.mutable_field() = client::input(node.name());
    *masks.mutable_mesh() = client::input("seen");
    rig.add_output(output, client::input("seen_parts"));
  }
}

/// The scene with each value of each of its node's own choices.
std::vector<SchemaScene> in_each_mode(SchemaScene first) {
  const auto& type = *server::parameters_of(first.rig.node(first.node)).GetDescriptor();
  std::vector<SchemaScene> scenes = {std::move(first)};
  for (int k = 0; k < type.field_count(); ++k) {
    const auto* field = type.field(k);
    if (field->enum_type() == nullptr || field->is_repeated()) continue;
    for (const SchemaScene& scene : std::exchange(scenes, {})) {
      for (int value = 1; value < field->enum_type()->value_count(); ++value) {
        SchemaScene& own = scenes.emplace_back(scene);
        own.name += ' ' + field->enum_type()->value(value)->name();
        auto& parameters =
            const_cast<google::protobuf::Message&>(server::parameters_of(own.rig.node(own.node)));
        parameters.GetReflection()->SetEnum(&parameters, field, field->enum_type()->value(value));
      }
    }
  }
  return scenes;
}

}  // namespace

std::vector<SchemaScene> schema_scenes(const std::string& kind) {
  std::vector<SchemaScene> scenes;
  for (const Recipe& recipe : recipes()) {
    if (recipe.kind != kind) continue;
    client::Rig rig = stocked_job(recipe.job);
    merge_text(kind + " {" + recipe.fields + "} " + recipe.tracks, rig.node(recipe.node));
    watch(rig, v1::Node(rig.node(recipe.node)));
    for (SchemaScene& scene : in_each_mode({recipe.node, rig, recipe.node, recipe.frame}))
      scenes.push_back(std::move(scene));
  }
  return scenes;
}

}  // namespace sinew::test
