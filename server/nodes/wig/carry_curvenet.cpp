#include "core/wig/fit/curvenet_carry.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::CarryCurvenet& node, Context& context) {
  return result_of(
      carry_curvenet(context.geometry(node.curvenet()), context.geometry(node.fit_before()),
                     context.geometry(node.fit_now()), bind_head(context, node.target())));
}

}  // namespace sinew::server
