
#include "server/nodes/kinds.h"

namespace sinew::server {

NodeResult run(const v1::Upload& node, Context& context) {
  if (node.samples().empty()) {
    return context.remember([&] { return result_of(wire::decode(node.value(), context.blobs())); });
  }
  // The evaluator has left the two samples around the frame, and made the frame's time zero.
  const v1::Upload::Sample& early = node.samples(0);
  const v1::Upload::Sample& late = node.samples(1);
  const Value first = wire::decode(early.value(), context.blobs());
  const Value second = wire::decode(late.value(), context.blobs());
  const auto* from = std::get_if<Geometry>(&first);
  const auto* to = std::get_if<Geometry>(&second);
  if (from == nullptr || to == nullptr) return result_of(first);
  require_same_topology(*from, *to);
  const double share = early.time() / (early.time() - late.time());
  return result_of(deformed(*from, (1 - share) * from->positions() + share * to->positions()));
}

}  // namespace sinew::server
