#include "core/geometry/errors.h"
#include "core/wig/fit/landmarks.h"
#include "core/wig/skin/skin_hair.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

PointPairs stated_pairs(const v1::RideSkin& node, Context& context) {
  if (node.has_source_landmarks() != node.has_target_landmarks())
    throw InputError("Landmarks are given on only one head. Give them on both.");
  if (!node.has_source_landmarks()) return {};
  const LandmarkPairs pairs =
      match_landmarks(context.geometry(node.source_landmarks()), bind_head(context, node.source()),
                      context.geometry(node.target_landmarks()), bind_head(context, node.target()));
  return {pairs.source, pairs.target};
}

}  // namespace

NodeResult run(const v1::RideSkin& node, Context& context) {
  if (is_absent(context, node.hair())) return no_geometry(2);
  const auto ride = [&] {
    const Head& source = bind_head(context, node.source());
    const Head& target = bind_head(context, node.target());
    const SkinHair& hair = bind_skin_hair(context, node.hair(), node.source());
    SkinMatch match = node.is_pose() ? match_pose(source, target)
                                     : match_skin(source, target, stated_pairs(node, context),
                                                  hair.roots().positions, context.stop());
    SkinHair::Ridden ridden = hair.evaluate(match, target, bind_collider(context, node.target()));
    NodeResult result = result_of(std::move(ridden.hair), std::move(ridden.patch));
    result.report = std::move(match.report);
    if (!node.is_pose())
      std::ranges::copy(hair.roots().warnings, std::back_inserter(result.report.warnings));
    return result;
  };
  return node.is_pose() ? ride() : context.remember(ride);
}

}  // namespace sinew::server
