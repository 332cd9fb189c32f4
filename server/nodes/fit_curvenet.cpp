#include "core/wig/curvenet_fit.h"
#include "server/nodes/kinds.h"
#include "server/nodes/wig_bindings.h"

namespace sinew::server {

NodeResult run(const v1::FitCurvenet& node, Context& context) {
  FitHints hints;
  if (node.has_source_landmarks())
    hints.source_landmarks = &context.geometry(node.source_landmarks());
  if (node.has_target_landmarks())
    hints.target_landmarks = &context.geometry(node.target_landmarks());
  if (node.has_target_scalp()) hints.target_scalp = &context.geometry(node.target_scalp());
  return context.remember([&] {
    CurvenetFit fit =
        fit_curvenet(bind_head(context, node.source()), context.geometry(node.scalp()),
                     context.geometry(node.curvenet()), bind_head(context, node.target()), hints,
                     context.stop());
    NodeResult result = result_of(std::move(fit.curvenet));
    result.report = std::move(fit.report);
    return result;
  });
}

}  // namespace sinew::server
