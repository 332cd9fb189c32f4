#include <cmath>

#include "core/parameters/wig.h"
#include "core/wig/shell/shaping.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::ShapeShell& node, Context& context) {
  if (is_absent(context, node.hair())) return no_geometry(4);
  const ShellShaper& shaper = context.bind(
      [&] {
        return ShellShaper(context.geometry(node.rest_shell()), context.geometry(node.curvenet()),
                           bind_roots(context, node.hair(), node.source()),
                           bind_head(context, node.source()),
                           bind_scalp(context, node.rest_scalp()), context.stop());
      },
      node.rest_shell(), node.curvenet(), node.hair(), node.source(), node.rest_scalp());
  const double amount =
      node.has_amount() ? node.amount() : parameters::ShapeShell::kAmount.default_value;
  std::vector<KnotEdit> edits;
  for (const v1::ShapeShell::Edit& edit : node.edits()) {
    edits.push_back({edit.knot(), amount * wire::decode(edit.translate()),
                     amount * wire::decode(edit.rotate())});
    if (edit.has_scale()) edits.back().scale = std::pow(edit.scale(), amount);
  }
  ShellShaper::Shaped shaped = shaper.evaluate(context.geometry(node.posed_shell()), edits);
  return result_of(std::move(shaped.shell), std::move(shaped.curvenet),
                   std::move(shaped.source_shell), std::move(shaped.knot_frames));
}

}  // namespace sinew::server
