#include "core/wig/shell/shell_refit.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

NodeResult refit_layers(const v1::RefitShells& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  const ShellRefit& refit = context.bind(
      [&] {
        std::vector<ShellRefit::Layer> layers;
        for (const v1::RefitShells::Layer& layer : node.layers()) {
          layers.push_back({context.geometry(layer.shell()), context.geometry(layer.hair()),
                            bind_roots(context, layer.hair(), node.source())});
        }
        return ShellRefit(layers, bind_head(context, node.source()), scalp);
      },
      node.layers(), node.source(), node.rest_scalp());
  ShellRefitOptions options;
  if (node.has_iterations()) options.iterations = node.iterations();
  const ScalpPose pose = scalp.pose(context.geometry(node.posed_scalp()));
  if (!node.has_target())
    return result_of_each(refit.evaluate(pose, nullptr, options, context.stop()));
  const ShellTarget target{bind_head(context, node.source()), bind_head(context, node.target()),
                           bind_collider(context, node.target())};
  return result_of_each(refit.evaluate(pose, &target, options, context.stop()));
}

}  // namespace

NodeResult run(const v1::RefitShells& node, Context& context) {
  return without_absent_layers(node, context, &v1::RefitShells::Layer::hair, refit_layers);
}

}  // namespace sinew::server
