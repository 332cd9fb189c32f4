#include "core/wig/groom/density.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::TransferMap& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  return result_of(transfer_map(context.image(node.map()), bind_head(context, node.source()),
                                bind_head(context, node.target()), scalp,
                                scalp.pose(context.geometry(node.posed_scalp()))));
}

}  // namespace sinew::server
