#include "core/wig/skin/skin_hair.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::SplitHair& node, Context& context) {
  return context.remember([&] {
    const Geometry& hair = context.geometry(node.hair());
    const HairSplit& split = bind_split(context, node.hair(), node.source());
    if (!split.has_skin_hair()) return result_of(hair, Geometry{}, Geometry{});
    Geometry skin = split.skin_hair(hair);
    Geometry patch = SkinHair(skin, bind_head(context, node.source())).patch();
    return result_of(split.scalp_hair(hair), std::move(skin), std::move(patch));
  });
}

}  // namespace sinew::server
