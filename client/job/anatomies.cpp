#include "client/job/anatomies.h"

#include "client/job/file_values.h"

namespace sinew::job {

void inform_anatomies(client::Rig& rig, const Inputs& inputs) {
  for (int index = 0; index < rig.message.nodes_size(); ++index) {
    if (!rig.message.nodes(index).has_find_anatomy()) continue;
    v1::FindAnatomy& node = *rig.message.mutable_nodes(index)->mutable_find_anatomy();
    const auto placement = inputs.placements.find(node.mesh().node());
    if (placement == inputs.placements.end()) continue;
    const v1::File& file = placement->second.file;
    if (!file.up().empty()) node.set_keeps_up(true);
    if (!file.forward().empty()) node.set_keeps_forward(true);
    if (node.has_character() || formats::format_of(file.path()).read_character == nullptr) continue;
    formats::Warnings told_when_read;
    std::optional<formats::TimedCharacter> read =
        read_asset(file, placement->second.path, told_when_read).rig;
    if (!read) continue;
    Character& character = read->character;
    character.channels.clear();
    character.morphs.clear();
    character.mesh.attributes.clear();
    std::string name = node.mesh().node() + "_character";
    while (rig.has_node(name)) name += '_';
    *node.mutable_character() = rig.upload(name, character);
  }
}

}  // namespace sinew::job
