#include "core/wig/seat/quality.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::MeasureRefit& node, Context& context) {
  const Geometry& rest = context.geometry(node.rest_hair());
  const Geometry& posed = context.pose_of(rest, node.posed_hair());
  Quality quality =
      measure_refit(rest, bind_roots(context, node.rest_hair(), node.source()),
                    bind_head(context, node.source()), posed, bind_head(context, node.target()));
  NodeResult result =
      result_of(Geometry{.source = "the buried points of " + posed.source,
                         .axes = posed.axes,
                         .origin = posed.origin,
                         .points = posed.points(Eigen::all, quality.buried_points)});
  result.report = std::move(quality.report);
  return result;
}

}  // namespace sinew::server
