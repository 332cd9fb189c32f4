#include "server/nodes/context.h"
#include "server/nodes/tail/bindings.h"

namespace sinew::server {

NodeResult run(const v1::MeasureTail& node, Context& context) {
  const Geometry& feathers = context.geometry(node.feathers());
  const Crossings& crossings = bind_crossings(feathers, node.feathers(), context);
  Report report;
  measure_tail(feathers, crossings, context.optional_geometry(node.robe()),
               node.has_ground() ? &bind_ground(node.ground(), context) : nullptr, report,
               context.stop());
  Geometry places{"the crossings"};
  places.set_positions(crossings.places);
  return {result_of(std::move(places)).outputs, report};
}

}  // namespace sinew::server
