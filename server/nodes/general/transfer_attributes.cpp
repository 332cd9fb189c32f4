#include "core/implicit/volume/regions.h"
#include "server/nodes/context.h"

namespace sinew::server {

NodeResult run(const v1::TransferAttributes& node, Context& context) {
  return result_of(implicit::transfer_attributes(
      context.geometry(node.source()), context.geometry(node.target()),
      {node.attributes().begin(), node.attributes().end()},
      node.has_falloff() ? std::optional(node.falloff()) : std::nullopt));
}

}  // namespace sinew::server
