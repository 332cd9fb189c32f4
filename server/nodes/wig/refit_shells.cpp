#include "core/wig/shell/shell_refit.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::RefitShells& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  const ShellRefit& refit = context.bind(
      [&] {
        std::vector<ShellRefit::Layer> layers;
        for (const v1::RefitShells::Layer& layer : node.layers()) {
          layers.push_back(
              {context.geometry(layer.shell()), bind_roots(context, layer.hair(), node.source())});
        }
        return ShellRefit(layers, bind_head(context, node.source()), scalp);
      },
      node.layers(), node.source(), node.rest_scalp());
  ShellRefitOptions options;
  if (node.has_iterations()) options.iterations = node.iterations();
  return result_of_each(
      refit.evaluate(scalp.pose(context.geometry(node.posed_scalp())), options, context.stop()));
}

}  // namespace sinew::server
