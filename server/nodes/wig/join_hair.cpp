#include "server/nodes/context.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::JoinHair& node, Context& context) {
  const Geometry& hair = context.geometry(node.hair());
  const HairSplit& split = bind_split(context, node.hair(), node.source());
  if (!split.has_skin_hair()) return result_of(context.pose_of(hair, node.scalp_hair()));
  return result_of(
      split.joined(hair, context.geometry(node.scalp_hair()), context.geometry(node.skin_hair())));
}

}  // namespace sinew::server
