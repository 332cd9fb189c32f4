#include "core/wig/shell_refit.h"
#include "server/nodes/kinds.h"
#include "server/nodes/wig_bindings.h"

namespace sinew::server {

NodeResult run(const v1::RefitShell& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  const ShellRefit& refit = context.bind(
      [&] {
        return ShellRefit(context.geometry(node.shell()),
                          bind_roots(context, node.hair(), node.source()),
                          bind_head(context, node.source()), scalp);
      },
      node.shell(), node.hair(), node.source(), node.rest_scalp());
  ShellRefitOptions options;
  if (node.has_iterations()) options.iterations = node.iterations();
  return result_of(
      refit.evaluate(scalp.pose(context.geometry(node.posed_scalp())), options, context.stop()));
}

}  // namespace sinew::server
