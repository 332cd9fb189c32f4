#include "core/implicit/circuits/circuits.h"

#include <algorithm>
#include <deque>

#include "core/geometry/errors.h"
#include "core/implicit/field.h"
#include "core/parameters/implicit.h"
#include "server/nodes/context.h"
#include "server/nodes/numbers.h"

namespace sinew::server {
namespace {

using implicit::CircuitOptions;

constexpr auto kCircuitNumbers = std::to_array<NamedNumber<CircuitOptions>>({
    {"min_depth", &CircuitOptions::min_depth},
    {"max_depth", &CircuitOptions::max_depth},
    {"carve", &CircuitOptions::carve},
    {"speed", &CircuitOptions::speed},
    {"width", &CircuitOptions::width},
});

implicit::PosedNest pose_nest(const v1::Circuits& node, const v1::Circuits::Nest& message,
                              const Context& context, Context& rest) {
  implicit::NestOptions options;
  if (message.has_count()) options.count = message.count();
  if (node.has_corner_cut_count()) options.corner_cut_count = node.corner_cut_count();
  const implicit::Nest& nest = rest.bind(
      [&] { return implicit::Nest(rest.geometry(message.surface()), options, context.stop()); },
      message.surface(), options.count, options.corner_cut_count);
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
  CircuitOptions options{.seed = node.seed()};
  read_numbers(node, kCircuitNumbers, options);
  const bool has_carried = std::ranges::any_of(node.nests(), &v1::Circuits::Nest::has_carried);
  std::deque<Context> rests;
  std::vector<implicit::PosedNest> nests;
  for (const v1::Circuits::Nest& nest : node.nests()) {
    rests.push_back(context.at(nest.has_rest_frame()
                                   ? nest.rest_frame()
                                   : parameters::Circuits::Nest::kRestFrame.default_value));
    nests.push_back(pose_nest(node, nest, context, rests.back()));
    if (has_carried && !nest.has_carried()) continue;
    // Kept, so that no later frame has to solve the rest frame again.
    const v1::Input& carried_item = has_carried ? nest.carried() : nest.surface();
    Context& rest = rests.back();
    nests.back().carried = &rest.bind([&] { return Geometry(rest.geometry(carried_item)); },
                                      carried_item, std::string("carried"));
  }
  Report report;
  auto [curves, carried] = carve_circuits(context.geometry(node.body()), nests, context.seconds(),
                                          options, report, context.stop());
  return {result_of(std::move(curves), std::move(carried)).outputs, report};
}

}  // namespace sinew::server
