#include <algorithm>

#include "core/geometry/errors.h"
#include "core/geometry/looping.h"
#include "server/nodes/context.h"

namespace sinew::server {
namespace {

Nurbs nurbs_between(Nurbs from, const Nurbs& to, double share) {
  const auto is_alike = [](const NurbsSurface& a, const NurbsSurface& b) {
    return a.u_count() == b.u_count() && a.v_count() == b.v_count();
  };
  if (!std::ranges::equal(from.surfaces, to.surfaces, is_alike))
    throw InputError(to.source + ": its surfaces differ in number or size from those of " +
                     from.source + '.');
  for (std::size_t k = 0; k < to.surfaces.size(); ++k)
    from.surfaces[k].points += share * (to.surfaces[k].points - from.surfaces[k].points);
  return from;
}

}  // namespace

NodeResult run(const v1::Upload& node, Context& context) {
  if (node.samples().empty()) {
    return context.remember([&] {
      Value value = wire::decode(node.value(), context.blobs());
      auto* character = std::get_if<Character>(&value);
      if (character != nullptr && node.outside() == v1::OUTSIDE_LOOP) loop_clip(*character);
      return result_of(std::move(value));
    });
  }
  // The evaluator has left the two samples around the frame, and made the frame's time zero.
  const v1::Upload::Sample& early = node.samples(0);
  const v1::Upload::Sample& late = node.samples(1);
  const Value first = wire::decode(early.value(), context.blobs());
  const Value second = wire::decode(late.value(), context.blobs());
  const double share = early.time() / (early.time() - late.time());
  if (std::holds_alternative<Nurbs>(first) && std::holds_alternative<Nurbs>(second))
    return result_of(nurbs_between(std::get<Nurbs>(first), std::get<Nurbs>(second), share));
  const auto* from = std::get_if<Geometry>(&first);
  const auto* to = std::get_if<Geometry>(&second);
  if (from == nullptr || to == nullptr) return result_of(first);
  require_same_topology(*from, *to);
  return result_of(deformed(*from, (1 - share) * from->positions() + share * to->positions()));
}

}  // namespace sinew::server
