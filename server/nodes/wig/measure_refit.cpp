#include "core/wig/seat/quality.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::MeasureRefit& node, Context& context) {
  const Geometry& rest = context.geometry(node.rest_hair());
  const Geometry& posed = context.pose_of(rest, node.posed_hair());
  std::optional<Geometry> on_body;
  if (node.has_rest_scalp() || node.has_posed_scalp()) {
    const ScalpPose pose =
        bind_scalp(context, node.rest_scalp()).pose(context.geometry(node.posed_scalp()));
    const BodyMap map = body_map_of(context, node.rest_hair(), node.source(), node.target(), pose);
    if (!map.is_identity()) on_body = map.apply(rest);
  }
  Quality quality =
      measure_refit({rest, bind_roots(context, node.rest_hair(), node.source()),
                     on_body ? *on_body : rest, posed},
                    bind_head(context, node.source()), bind_head(context, node.target()),
                    bind_collider(context, node.target()));
  NodeResult result =
      result_of(Geometry{.source = "the buried points of " + posed.source,
                         .axes = posed.axes,
                         .origin = posed.origin,
                         .points = posed.points(Eigen::all, quality.buried_points)});
  result.report = std::move(quality.report);
  return result;
}

}  // namespace sinew::server
