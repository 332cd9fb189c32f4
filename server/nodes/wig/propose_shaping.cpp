#include "core/wig/shell/shaping.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::ProposeShaping& node, Context& context) {
  return context.remember([&] {
    return result_of(propose_shaping(context.geometry(node.shell()), context.geometry(node.hair()),
                                     bind_roots(context, node.hair(), node.source()),
                                     bind_head(context, node.source())));
  });
}

}  // namespace sinew::server
