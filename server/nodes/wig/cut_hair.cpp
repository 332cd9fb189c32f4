#include "core/wig/groom/cutting.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::CutHair& node, Context& context) {
  const double length =
      node.has_length() ? node.length() : parameters::CutHair::kLength.default_value;
  return result_of(cut_hair(context.geometry(node.hair()),
                            bind_roots(context, node.hair(), node.source()), length,
                            bind_head(context, node.source())));
}

}  // namespace sinew::server
