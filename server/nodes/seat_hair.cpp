#include "core/wig/seating.h"
#include "server/nodes/kinds.h"
#include "server/nodes/wig_bindings.h"

namespace sinew::server {

NodeResult run(const v1::SeatHair& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  const Roots& roots = bind_roots(context, node.rest_hair(), node.source());
  const Seating& seating = context.bind(
      [&] {
        return Seating(context.geometry(node.rest_hair()), roots, bind_head(context, node.source()),
                       scalp);
      },
      node.rest_hair(), node.source(), node.rest_scalp());
  SeatOptions options;
  if (node.has_clearance()) options.clearance = node.clearance();
  if (node.has_keep_length()) options.keep_length = node.keep_length();
  NodeResult result = result_of(seating.evaluate(
      context.geometry(node.posed_hair()), scalp.pose(context.geometry(node.posed_scalp())),
      bind_head(context, node.target()), options, context.stop()));
  result.report.warnings = roots.warnings;
  return result;
}

}  // namespace sinew::server
