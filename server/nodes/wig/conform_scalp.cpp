#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::ConformScalp& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  return result_of(
      scalp.conform(context.geometry(node.posed_scalp()), bind_head(context, node.target())));
}

}  // namespace sinew::server
