#include "wire/setups.h"

#include <algorithm>
#include <set>

namespace sinew::wire {
namespace {

/// Calls `visit` on the parameters of each node that has a character and may have a set-up mesh.
template <class Visit>
void for_each_setup_node(v1::Rig& rig, const Visit& visit) {
  for (v1::Node& node : *rig.mutable_nodes()) {
    if (node.skin().has_character()) visit(*node.mutable_skin());
    if (node.muscles().has_character()) visit(*node.mutable_muscles());
    if (node.skinning().has_character()) visit(*node.mutable_skinning());
  }
}

/// An empty node if there is none of that name.
const v1::Node& node_named(const v1::Rig& rig, const v1::Input& input) {
  const auto found = std::ranges::find(rig.nodes(), input.node(), &v1::Node::name);
  return found == rig.nodes().end() ? v1::Node::default_instance() : *found;
}

bool are_placed_alike(const v1::File& a, const v1::File& b) {
  return !a.path().empty() && a.path() == b.path() && a.scale() == b.scale() &&
         a.mirror() == b.mirror() &&
         a.offset().SerializeAsString() == b.offset().SerializeAsString();
}

/// A mesh from the character's own file is placed with it, so it binds to the character as placed.
void bind_own_meshes_in_place(v1::Rig& rig) {
  for (int index = 0; index < rig.nodes_size(); ++index) {
    const v1::Node& node = rig.nodes(index);
    const v1::Input& surface = node.follow_surface().rest_surface();
    const v1::Skinning& skinning = node_named(rig, surface).skinning();
    if (surface.output() != "rest" || !skinning.has_setup_mesh() || skinning.has_parts() ||
        skinning.setup_mesh().node() == skinning.character().node() ||
        !are_placed_alike(node_named(rig, node.follow_surface().geometry()).file(),
                          node_named(rig, skinning.character()).file()))
      continue;
    v1::Node& placed = *rig.add_nodes();
    placed.set_name("the placed surface of " + node.name());
    *placed.mutable_skinning()->mutable_character() = skinning.character();
    *placed.mutable_skinning()->mutable_setup_mesh() = skinning.character();
    rig.mutable_nodes(index)->mutable_follow_surface()->mutable_rest_surface()->set_node(
        placed.name());
  }
}

}  // namespace

void connect_setup_meshes(v1::Rig& rig) {
  std::map<std::string, v1::Input> of_character;
  for_each_setup_node(rig, [&](const auto& node) {
    if (node.has_setup_mesh()) of_character.emplace(node.character().node(), node.setup_mesh());
  });
  // Maps that another node makes are made from the character as it lies now.
  std::set<std::string> stills;
  for (const v1::Node& node : rig.nodes()) {
    if (node.has_file() ? node.file().frames().empty() : node.upload().has_value())
      stills.insert(node.name());
  }
  for (const v1::Node& node : rig.nodes()) {
    const v1::Skin& skin = node.skin();
    if (skin.has_character() && stills.contains(skin.maps().node()))
      of_character.emplace(skin.character().node(), skin.maps());
  }
  for_each_setup_node(rig, [&](auto& node) {
    const auto found = of_character.find(node.character().node());
    if (found != of_character.end() && !node.has_setup_mesh())
      *node.mutable_setup_mesh() = found->second;
  });
  bind_own_meshes_in_place(rig);
}

std::map<std::string, std::string> nodes_in_setups(const v1::Rig& rig) {
  std::map<std::string, std::string> meshes;
  const auto add = [&](const v1::Input& input, const v1::Input& mesh) {
    if (!input.node().empty() && !mesh.node().empty()) meshes.emplace(input.node(), mesh.node());
  };
  std::map<std::string, v1::Input> of_skinning;
  for (const v1::Node& node : rig.nodes()) {
    for (const v1::Input* mesh :
         {&node.skin().setup_mesh(), &node.muscles().setup_mesh(), &node.skinning().setup_mesh()})
      add(*mesh, *mesh);
    add(node.skinning().parts(), node.skinning().setup_mesh());
    for (const v1::Skin::Beneath& beneath : node.skin().beneath())
      add(beneath.rest(), node.skin().setup_mesh());
    of_skinning[node.name()] = node.skinning().setup_mesh();
  }
  for (const v1::Node& node : rig.nodes()) {
    const v1::Input& surface = node.follow_surface().rest_surface();
    if (surface.output() == "rest")
      add(node.follow_surface().geometry(), of_skinning[surface.node()]);
  }
  return meshes;
}

}  // namespace sinew::wire
