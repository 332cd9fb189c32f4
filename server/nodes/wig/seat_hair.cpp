#include "core/wig/seat/seating.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {

NodeResult run(const v1::SeatHair& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  std::vector<PosedLayer> layers;
  Report report;
  for (const v1::SeatHair::Layer& layer : node.layers()) {
    const Geometry& hair = context.geometry(layer.rest_hair());
    const Roots& roots = bind_roots(context, layer.rest_hair(), node.source());
    const HairPaths& paths = context.bind(
        [&] { return HairPaths(hair, roots, bind_head(context, node.source()), scalp); },
        layer.rest_hair(), node.source(), node.rest_scalp());
    layers.push_back({paths, context.pose_of(hair, layer.posed_hair()),
                      layer.has_shaped_hair() ? context.geometry(layer.shaped_hair()) : hair,
                      layer.has_rigid() ? layer.rigid() : paths.is_accessory()});
    report.warnings.insert(report.warnings.end(), roots.warnings.begin(), roots.warnings.end());
  }
  SeatOptions options;
  if (node.has_clearance()) options.clearance = node.clearance();
  if (node.has_keep_length()) options.keep_length = node.keep_length();
  NodeResult result =
      result_of_each(seat_groom(layers, scalp, scalp.pose(context.geometry(node.posed_scalp())),
                                bind_head(context, node.target()), options, context.stop()));
  result.report = std::move(report);
  return result;
}

}  // namespace sinew::server
