#include "core/geometry/errors.h"
#include "core/wig/fit/proposal.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {

NodeResult run(const v1::ProposeCurvenet& node, Context& context) {
  if (node.hair().empty()) throw InputError("It has no hair. Connect at least one layer.");
  return context.remember([&] {
    Positions roots(3, 0);
    for (const v1::Input& layer : node.hair()) {
      if (is_absent(context, layer)) continue;
      const Positions& more = bind_roots(context, layer, node.source()).positions;
      roots.conservativeResize(3, roots.cols() + more.cols());
      roots.rightCols(more.cols()) = more;
    }
    Proposal proposal = propose_curvenet(bind_head(context, node.source()), roots);
    return result_of(std::move(proposal.curvenet), std::move(proposal.scalp));
  });
}

}  // namespace sinew::server
