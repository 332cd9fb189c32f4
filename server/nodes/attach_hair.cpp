#include "core/wig/attachment.h"
#include "core/wig/face_places.h"
#include "server/nodes/kinds.h"
#include "server/nodes/wig_bindings.h"

namespace sinew::server {

NodeResult run(const v1::AttachHair& node, Context& context) {
  const Geometry& posed = context.geometry(node.posed_hair());
  require_same_topology(context.geometry(node.rest_hair()), posed);
  Report report;
  const Roots& roots = bind_roots(context, node.rest_hair(), node.source());
  const Head& head = bind_head(context, node.target());
  const UvOverlaps& overlaps = context.bind([&] { return UvOverlaps(head); }, node.target());
  Geometry hair = attach(posed, roots, head, overlaps, report);
  set_face_places(hair, roots, context.geometry(node.target()));
  if (node.has_moving_hair()) {
    const Geometry& moving = context.geometry(node.moving_hair());
    require_same_topology(posed, moving);
    hair = deformed(hair, moving.origin, moving.points);
    hair.axes = moving.axes;
  }
  NodeResult result = result_of(std::move(hair));
  result.report = std::move(report);
  return result;
}

}  // namespace sinew::server
