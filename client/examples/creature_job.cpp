#include "client/cpp/skin_rig.h"
#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/examples/jobs.h"
#include "client/examples/strongman.h"
#include "wire/messages.h"

namespace sinew::examples {
namespace {

/// The bob of another head, refitted to the creature and then carried by its solved skin.
void add_creature_wig(job::Setup& setup) {
  client::Rig& rig = setup.rig;
  setup.add("source", "source.obj", bust());
  Geometry hair = bob(1200);
  hair.set_attribute({"color", Domain::kConstant, 3, std::vector{0.75F, 0.33F, 0.1F}});
  setup.add("hair", "hair.ply", hair);
  // The refit names its heads by these two nodes. Here other nodes' outputs stand in for them.
  const std::map<std::string, v1::Input> heads = {{"target", client::input("skinned", "rest")},
                                                  {"animated_target", client::input("skin")}};
  for (const auto& [name, head] : heads) rig.node(name);
  client::add_wig_refit(rig, {"hair"});
  client::add_render_hair(rig, "hair");
  for (const v1::Input* input : wire::find_all<v1::Input>(rig.message)) {
    if (heads.contains(input->node())) *const_cast<v1::Input*>(input) = heads.at(input->node());
  }
  auto& nodes = *rig.message.mutable_nodes();
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(),
                             [&](const v1::Node& node) { return heads.contains(node.name()); }),
              nodes.end());
}

void add_creature_tail(job::Setup& setup) {
  client::Rig& rig = setup.rig;
  setup.add("rest_spokes", "spokes.obj", strongman_spokes());
  v1::Skinning& spokes = *rig.node("spokes").mutable_skinning();
  *spokes.mutable_character() = client::input("character");
  *spokes.mutable_parts() = client::input("rest_spokes");
  v1::Tail& tail = *rig.node("tail").mutable_tail();
  *tail.mutable_guides() = client::input("spokes");
  tail.set_length(0.8);
  tail.set_sway(0.012);
  tail.mutable_ground();
  v1::MeasureTail& measure = *rig.node("tail_quality").mutable_measure_tail();
  *measure.mutable_feathers() = client::input("tail");
  measure.mutable_ground();
  rig.add_output("feathers", client::input("tail"));
  rig.add_output("crossings", client::input("tail_quality"));
}

void add_creature_circuits(client::Rig& rig) {
  *rig.node("thickness").mutable_ray_distance()->mutable_mesh() = client::input("skin");
  v1::Circuits& circuits = *rig.node("circuits").mutable_circuits();
  *circuits.mutable_body() = client::input("thickness");
  *circuits.add_nests()->mutable_surface() = client::input("skin");
  rig.add_output("circuits", client::input("circuits"));
}

void show_creature(client::Rig& rig) {
  v1::Picture& picture = *rig.node("preview").mutable_picture();
  picture.Clear();
  picture.add_views(v1::Picture::VIEW_FRONT);
  picture.set_tile_size(600);
  const auto add_panel = [&](const std::string& caption, const std::vector<std::string>& bodies) {
    v1::Picture::Panel& panel = *picture.add_panels();
    panel.set_caption(caption);
    for (const std::string& body : bodies) *panel.add_bodies() = client::input(body);
    return &panel;
  };
  add_panel("skin, hair and tail", {"skin", "hair_result", "tail"});
  add_panel("muscles", {"muscles", "bones"});
  *add_panel("circuits", {"skin"})->add_interior() = client::input("circuits");
}

}  // namespace

job::Setup creature_job(const client::Client& service) {
  const Character character = strongman(service.solve(strongman_model()).geometry("body"));
  client::Rig first;
  first.upload("character", character);
  client::add_skin_proposal(first);
  const client::Frame proposal = service.solve(first);

  job::Setup setup{.frames = "1-48", .report_checks = {"hair_buried", "crossings"}};
  setup.add("character", "strongman.glb", character);
  setup.add("maps", "maps.ply", proposal.geometry("proposed_maps"));
  setup.add("rest_bones", "bones.obj", proposal.geometry("proposed_bones"));
  client::add_muscles_and_skin(setup.rig, proposal.geometry("proposed_muscles"), true);
  add_creature_wig(setup);
  add_creature_tail(setup);
  add_creature_circuits(setup.rig);
  show_creature(setup.rig);
  return setup;
}

}  // namespace sinew::examples
