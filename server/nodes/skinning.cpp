#include "core/creature/skinning.h"

#include "server/nodes/kinds.h"

namespace sinew::server {

NodeResult run(const v1::Skinning& node, Context& context) {
  const Character& character = context.character(node.character());
  const Geometry* parts = context.optional_geometry(node.parts());
  const double seconds = context.seconds();
  return result_of(parts != nullptr ? carried_by_joints(character, *parts, seconds)
                                    : skinned_mesh(character, seconds),
                   parts != nullptr ? *parts : character.mesh, skeleton_lines(character, seconds));
}

}  // namespace sinew::server
