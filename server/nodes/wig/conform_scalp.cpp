#include "core/curvenet/profile_mover.h"
#include "core/geometry/errors.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"
#include "server/nodes/wig/layer_parts.h"

namespace sinew::server {
namespace {

/// What a fitted scalp has that its own knots would not give it. It vanishes at the knots, so an
/// edited knot still says where the scalp goes.
struct FittedDetail {
  Positions offsets;

  [[nodiscard]] std::size_t byte_size() const { return sizeof(double) * offsets.size(); }
};

FittedDetail detail_of(const v1::ConformScalp& node, Context& context, const Scalp& scalp) {
  const Geometry& net = context.geometry(node.rest_curvenet());
  const ProfileMover& mover = context.bind(
      [&] {
        return ProfileMover::bind(context.geometry(node.rest_scalp()), net, {}, context.stop());
      },
      node.rest_scalp(), node.rest_curvenet());
  const Geometry& fitted = context.geometry(node.fitted_scalp());
  const ScalpPose pose = scalp.pose(fitted);
  Positions knots = net.positions();
  for (auto knot : knots.colwise()) knot = pose.carry(scalp.anchor(knot));
  Geometry posed_net = deformed(net, knots);
  posed_net.axes = fitted.axes;
  return {fitted.positions() - mover.evaluate(posed_net).positions()};
}

}  // namespace

NodeResult run(const v1::ConformScalp& node, Context& context) {
  if (node.has_fitted_scalp() != node.has_rest_curvenet())
    throw InputError("Give both fitted_scalp and rest_curvenet, or neither.");
  const Scalp& scalp = bind_scalp(context, node.rest_scalp());
  Geometry posed = context.geometry(node.posed_scalp());
  if (node.has_fitted_scalp() && !is_absent(context, node.fitted_scalp())) {
    require_same_topology(context.geometry(node.rest_scalp()), posed);
    const FittedDetail& detail =
        context.bind([&] { return detail_of(node, context, scalp); }, node.rest_scalp(),
                     node.fitted_scalp(), node.rest_curvenet());
    posed.points += detail.offsets.cast<float>();
  }
  return result_of(scalp.conform(posed, bind_head(context, node.target())));
}

}  // namespace sinew::server
