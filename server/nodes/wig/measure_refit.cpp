#include "core/wig/seat/attachment.h"
#include "core/wig/seat/quality.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

NodeResult measure_scalp_hair(const v1::MeasureRefit& node, Context& context) {
  const Geometry& rest = context.geometry(node.rest_hair());
  const Geometry& posed = context.pose_of(rest, node.posed_hair());
  const Roots& roots = bind_roots(context, node.rest_hair(), node.source());
  const BodyMap map(rest, roots, bind_head(context, node.source()),
                    bind_head(context, node.target()), overall_motion(rest, roots, posed));
  const Geometry wanted = map.is_identity() ? rest : map.apply(rest);
  Quality quality =
      measure_refit({rest, roots, wanted, posed}, bind_head(context, node.source()),
                    bind_head(context, node.target()), bind_collider(context, node.target()));
  NodeResult result =
      result_of(Geometry{.source = "the buried points of " + posed.source,
                         .axes = posed.axes,
                         .origin = posed.origin,
                         .points = posed.points(Eigen::all, quality.buried_points)});
  result.report = std::move(quality.report);
  return result;
}

}  // namespace

NodeResult run(const v1::MeasureRefit& node, Context& context) {
  return with_skin_hair_measured(
      node, context,
      is_absent(context, node.rest_hair()) ? no_geometry(1) : measure_scalp_hair(node, context));
}

}  // namespace sinew::server
