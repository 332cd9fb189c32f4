#pragma once

#include "core/wig/fit/curvenet_fit.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

/// The fit that a FitCurvenet and a FitScalp of the same inputs share.
template <class Node>
const HeadFit& bind_head_fit(Context& context, const Node& node) {
  return context.bind(
      [&] {
        const FitHints hints{context.optional_geometry(node.source_landmarks()),
                             context.optional_geometry(node.target_landmarks()),
                             context.optional_geometry(node.target_scalp())};
        return HeadFit(bind_head(context, node.source()), context.geometry(node.scalp()),
                       bind_head(context, node.target()), hints, context.stop());
      },
      node.source(), node.scalp(), node.target(), node.source_landmarks(), node.target_landmarks(),
      node.target_scalp());
}

}  // namespace sinew::server
