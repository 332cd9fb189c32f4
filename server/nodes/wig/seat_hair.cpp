#include <algorithm>

#include "core/geometry/errors.h"
#include "core/wig/seat/following.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

NodeResult follow_pose(const v1::SeatHair& node, Context& context, const Scalp& scalp,
                       const ScalpPose& pose, const SeatOptions& options) {
  const auto body_at = [&](const v1::Input& head) {
    return PosedBody{bind_head(context, head), bind_collider(context, head)};
  };
  const Head& rest = bind_head(context, node.source());
  const GroomFollower& follower = context.bind(
      [&] {
        std::vector<HairPaths> layers;
        for (const v1::SeatHair::Layer& layer : node.layers()) {
          if (layer.has_shaped_hair() || layer.has_rigid()) {
            throw InputError(
                "A layer that follows a pose has no shaped_hair or rigid. Leave those out.");
          }
          layers.emplace_back(context.geometry(layer.rest_hair()),
                              bind_roots(context, layer.rest_hair(), node.source()), rest, scalp);
        }
        return GroomFollower(std::move(layers), body_at(node.source()), scalp.size());
      },
      node.layers(), node.source(), node.rest_scalp());
  return result_of_each(follower.evaluate(body_at(node.target()), pose, options, context.stop()));
}

NodeResult seat_layers(const v1::SeatHair& node, Context& context) {
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  const ScalpPose pose = scalp.pose(context.geometry(node.posed_scalp()));
  SeatOptions options;
  if (node.has_clearance()) options.clearance = node.clearance();
  if (node.has_keep_length()) options.keep_length = node.keep_length();
  if (std::ranges::none_of(node.layers(), &v1::SeatHair::Layer::has_posed_hair))
    return follow_pose(node, context, scalp, pose, options);
  std::vector<PosedLayer> layers;
  Report report;
  for (const v1::SeatHair::Layer& layer : node.layers()) {
    const Geometry& hair = context.geometry(layer.rest_hair());
    const Roots& roots = bind_roots(context, layer.rest_hair(), node.source());
    const HairPaths& paths = context.bind(
        [&] { return HairPaths(hair, roots, bind_head(context, node.source()), scalp); },
        layer.rest_hair(), node.source(), node.rest_scalp());
    const Geometry& shaped = layer.has_shaped_hair() ? context.geometry(layer.shaped_hair()) : hair;
    layers.push_back({paths, context.pose_of(hair, layer.posed_hair()), shaped,
                      layer.has_rigid() ? layer.rigid() : paths.is_accessory()});
    report.warnings.insert(report.warnings.end(), roots.warnings.begin(), roots.warnings.end());
  }
  const BodyScale scale(bind_head(context, node.source()), bind_head(context, node.target()),
                        pose.overall);
  NodeResult result = result_of_each(seat_groom(
      layers, scalp, pose, bind_collider(context, node.target()), scale, options, context.stop()));
  result.report = std::move(report);
  return result;
}

}  // namespace

NodeResult run(const v1::SeatHair& node, Context& context) {
  return without_absent_layers(node, context, &v1::SeatHair::Layer::rest_hair, seat_layers);
}

}  // namespace sinew::server
