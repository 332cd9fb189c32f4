#include "core/creature/skinning.h"

#include <cmath>

#include "core/geometry/point_values.h"
#include "server/nodes/context.h"
#include "server/nodes/creature/setup_character.h"

namespace sinew::server {
namespace {

Geometry carried_parts(const SetupCharacter& character, const Geometry& parts, double seconds) {
  Geometry carried = carried_by_joints(character.own, parts, seconds);
  const double scale = std::cbrt(std::abs(character.trunk_motion(seconds).linear().determinant()));
  if (carried.kind == Kind::kCurves && std::abs(scale - 1) > 1e-4)
    carried.set_attribute(constant_attribute("setup_scale", scale));
  carried.axes = character.given.mesh.axes;
  return carried;
}

}  // namespace

NodeResult run(const v1::Skinning& node, Context& context) {
  const SetupCharacter character = bind_character(context, node.character(), node.setup_mesh());
  const Geometry* parts = context.optional_geometry(node.parts());
  const double seconds = context.seconds();
  Geometry posed = parts != nullptr ? carried_parts(character, *parts, seconds)
                                    : skinned_mesh(character.given, seconds);
  if (character.is_mirrored(parts != nullptr ? character.own : character.given, seconds))
    turn_inside_out(posed);
  return result_of(std::move(posed), parts != nullptr ? *parts : character.own.mesh,
                   skeleton_lines(character.given, seconds));
}

}  // namespace sinew::server
