#include "server/nodes/context.h"
#include "server/nodes/wig/head_fit.h"

namespace sinew::server {

NodeResult run(const v1::FitScalp& node, Context& context) {
  return context.remember([&] {
    return result_of(bind_head_fit(context, node)
                         .scalp(context.geometry(node.scalp()), bind_head(context, node.source()),
                                bind_head(context, node.target())));
  });
}

}  // namespace sinew::server
