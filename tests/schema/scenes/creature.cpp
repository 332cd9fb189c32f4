#include "core/geometry/point_values.h"
#include "tests/schema/scenes.h"
#include "tests/schema/stock.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

client::Rig skin_stock() {
  client::Rig rig = stored_rig("skin");
  Geometry cloth = sheet(8);
  cloth.set_attribute(
      point_attribute("uv", (cloth.positions().topRows(2).array() / 2 + 0.5).matrix()));
  cloth.set_attribute(point_attribute("compress", 0.8 * point_values(cloth, "uv", 2).row(0)));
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
  return rig;
}

std::vector<SceneRecipe> creature_recipes() {
  const std::string skin_forces = R"(
    gravity: 0.5 gravity_acceleration {y: -9} force_acceleration {x: 3} pressure_acceleration: 2
    dynamics {run_up_frames: 1 substeps: 2} iterations: 3 )";
  const std::string on_character = skin_forces + R"(
    driver {node: "skinned"} fat_keep: 0.95
    paint {name: "mass" attribute: "bend" low: 0.5 high: 2} paint {name: "stretch" attribute: "slide"})";
  const std::string on_driver = skin_forces + R"(
    rest {node: "cloth"} driver {node: "waving"} bound: 0.2 reach: 0.3 spread: 0.1 fat_keep: 0.8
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
  const std::string on_joints = muscle(R"(character {node: "character"} setup_mesh {node: "maps"})",
                                       R"(joint: "fore" second_joint: "upper" second_share: 0.2)");
  const std::string on_anatomy = muscle(R"(anatomy {node: "skinned"})", "");
  const std::vector<IdleFields> skin_idle = {
      {R"(damping|dynamics\.(start_frame|run_up_frames|substeps))",
       "They are about motion, and stay in a job so that its solver can be switched with --set.",
       "SOLVER_STATIC"},
      {R"(dynamics\.checkpoint)", "It shortens a solve, and must not change it."}};
  return {
      {"skinning", skin_stock, "bones", 4},
      {"skinning", skin_stock, "skinned", 4},
      {"muscles", skin_stock, "on_joints", 4, on_joints},
      {"muscles",
       skin_stock,
       "on_anatomy",
       4,
       on_anatomy,
       "",
       {{R"(muscles\.path\.second_share)",
         "It is the share of a second joint, and there a joint is refused."}}},
      {"skin", skin_stock, "skin", 3, on_character, "", skin_idle},
      {"skin", skin_stock, "sheet", 3, on_driver, "", skin_idle},
      {"propose_skin", skin_stock, "proposal", 2},
  };
}

const SchemaScenes kCreatureScenes(creature_recipes);

}  // namespace
}  // namespace sinew::test
