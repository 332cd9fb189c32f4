#include "core/implicit/circuits.h"

#include <deque>

#include "core/geometry/errors.h"
#include "core/implicit/field.h"
#include "server/nodes/kinds.h"

namespace sinew::server {
namespace {

implicit::PosedNest pose_nest(const v1::Circuits& node, const v1::Circuits::Nest& message,
                              const Context& context, Context& rest) {
  implicit::NestOptions options;
  if (message.has_count()) options.count = message.count();
  if (node.has_rounding()) options.rounding = node.rounding();
  const implicit::Nest& nest = rest.bind(
      [&] { return implicit::Nest(rest.geometry(message.surface()), options, context.stop()); },
      message.surface(), options.count, options.rounding);
  implicit::PosedNest posed{&nest, &context.geometry(message.surface())};
  if (message.anchor().empty()) return posed;
  if (!node.has_proxies()) throw InputError("A nest has an anchor, so proxies must be connected.");
  const implicit::Proxy now =
      implicit::find_proxy(context.geometry(node.proxies()), message.anchor());
  const Mat3 turn =
      now.axes *
      implicit::find_proxy(rest.geometry(node.proxies()), message.anchor()).axes.inverse();
  if (turn.allFinite() && turn.determinant() > 0) posed.turn = turn;
  posed.presence = now.presence;
  return posed;
}

}  // namespace

NodeResult run(const v1::Circuits& node, Context& context) {
  implicit::CircuitOptions options{.seed = node.seed()};
  if (node.has_min_depth()) options.min_depth = node.min_depth();
  if (node.has_max_depth()) options.max_depth = node.max_depth();
  if (node.has_carve()) options.carve = node.carve();
  if (node.has_speed()) options.speed = node.speed();
  if (node.has_width()) options.width = node.width();
  std::deque<Context> rests;
  std::vector<implicit::PosedNest> nests;
  for (const v1::Circuits::Nest& nest : node.nests()) {
    rests.push_back(context.at(nest.has_rest_frame() ? nest.rest_frame() : 1));
    nests.push_back(pose_nest(node, nest, context, rests.back()));
  }
  Report report;
  Geometry curves = carve_circuits(context.geometry(node.body()), nests, context.seconds(), options,
                                   report, context.stop());
  return {result_of(std::move(curves)).outputs, report};
}

}  // namespace sinew::server
