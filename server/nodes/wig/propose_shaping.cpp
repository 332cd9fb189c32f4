#include "core/wig/shell/shaping.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::ProposeShaping& node, Context& context) {
  if (is_absent(context, node.hair())) return no_geometry(1);
  return context.remember([&] {
    return result_of(propose_shaping(context.geometry(node.shell()), context.geometry(node.hair()),
                                     bind_roots(context, node.hair(), node.source()),
                                     bind_head(context, node.source())));
  });
}

}  // namespace sinew::server
