#include "core/geometry/errors.h"
#include "core/wig/seat/quality.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

NodeResult measure_scalp_hair(const v1::MeasureRefit& node, Context& context) {
  const Geometry& rest = context.geometry(node.rest_hair());
  const Geometry& posed = context.pose_of(rest, node.posed_hair());
  RefittedLayer layer{rest, bind_roots(context, node.rest_hair(), node.source()), posed};
  if (node.other_rest_hair_size() != node.other_posed_hair_size())
    throw InputError("Give one other_posed_hair for each other_rest_hair.");
  for (int k = 0; k < node.other_rest_hair_size(); ++k) {
    const Geometry& other = context.geometry(node.other_rest_hair(k));
    layer.others.push_back(&other);
    layer.refitted_others.push_back(&context.pose_of(other, node.other_posed_hair(k)));
  }
  Quality quality =
      measure_refit(layer, bind_head(context, node.source()), bind_head(context, node.target()),
                    bind_collider(context, node.target()));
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
