#include <algorithm>
#include <deque>

#include "core/geometry/errors.h"
#include "core/wig/seat/following.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

NodeResult follow_pose(const v1::SeatHair& node, Context& context, const Scalp& scalp,
                       const ScalpPose& pose, const SeatOptions& options) {
  const Head& rest = bind_head(context, node.source());
  std::vector<Geometry> results;
  for (const v1::SeatHair::Layer& layer : node.layers()) {
    if (layer.has_shaped_hair() || layer.has_rigid())
      throw InputError("A layer that follows a pose has no shaped_hair or rigid. Leave those out.");
    const Geometry& hair = context.geometry(layer.rest_hair());
    const Roots& roots = bind_roots(context, layer.rest_hair(), node.source());
    const HairFollower& follower = context.bind(
        [&] {
          return HairFollower({hair, roots, rest, scalp}, bind_collider(context, node.source()),
                              scalp.size());
        },
        layer.rest_hair(), node.source(), node.rest_scalp());
    const BodyMap body(hair, roots, rest, bind_head(context, node.target()), pose.overall,
                       BodyMap::Change::kPose);
    results.push_back(follower.evaluate(body, pose, bind_collider(context, node.target()), options,
                                        context.stop()));
  }
  return result_of_each(std::move(results));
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
  std::deque<Geometry> on_body;
  Report report;
  for (const v1::SeatHair::Layer& layer : node.layers()) {
    const Geometry& hair = context.geometry(layer.rest_hair());
    const Roots& roots = bind_roots(context, layer.rest_hair(), node.source());
    const HairPaths& paths = context.bind(
        [&] { return HairPaths(hair, roots, bind_head(context, node.source()), scalp); },
        layer.rest_hair(), node.source(), node.rest_scalp());
    const Geometry& shaped = layer.has_shaped_hair() ? context.geometry(layer.shaped_hair()) : hair;
    const BodyMap map = body_map_of(context, layer.rest_hair(), node.source(), node.target(), pose);
    layers.push_back({paths, context.pose_of(hair, layer.posed_hair()),
                      map.is_identity() ? shaped : on_body.emplace_back(map.apply(shaped)),
                      layer.has_rigid() ? layer.rigid() : paths.is_accessory()});
    report.warnings.insert(report.warnings.end(), roots.warnings.begin(), roots.warnings.end());
  }
  NodeResult result = result_of_each(seat_groom(
      layers, scalp, pose, bind_collider(context, node.target()), options, context.stop()));
  result.report = std::move(report);
  return result;
}

}  // namespace

NodeResult run(const v1::SeatHair& node, Context& context) {
  return without_absent_layers(node, context, &v1::SeatHair::Layer::rest_hair, seat_layers);
}

}  // namespace sinew::server
