#include "core/wig/fit/landmark_refit.h"

#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::LandmarkRefit& node, Context& context) {
  const Head& source = bind_head(context, node.source());
  const Head& target = bind_head(context, node.target());
  const LandmarkPairs landmarks =
      match_landmarks(context.geometry(node.source_landmarks()), source,
                      context.geometry(node.target_landmarks()), target);
  NodeResult result = result_of(refit_by_landmarks(context.geometry(node.hair()),
                                                   bind_roots(context, node.hair(), node.source()),
                                                   source, target, landmarks));
  result.report.warnings = landmarks.warnings;
  return result;
}

}  // namespace sinew::server
