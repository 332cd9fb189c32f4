#include "server/nodes/kinds.h"

namespace sinew::server {

NodeResult run(const v1::Upload& node, Context& context) {
  return context.remember([&] { return result_of(wire::decode(node.value(), context.blobs())); });
}

}  // namespace sinew::server
