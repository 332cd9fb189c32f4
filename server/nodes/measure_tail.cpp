#include "core/tail/measure.h"
#include "server/nodes/ground.h"
#include "server/nodes/kinds.h"

namespace sinew::server {

NodeResult run(const v1::MeasureTail& node, Context& context) {
  Report report;
  Geometry places = measure_tail(
      context.geometry(node.feathers()), context.optional_geometry(node.robe()),
      node.has_ground() ? &bind_ground(node.ground(), context) : nullptr, report, context.stop());
  return {result_of(std::move(places)).outputs, report};
}

}  // namespace sinew::server
