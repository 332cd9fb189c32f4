#include "core/geometry/point_values.h"
#include "core/mesh/fitted_attributes.h"
#include "core/wig/seat/attachment.h"
#include "core/wig/seat/face_coordinates.h"
#include "server/nodes/context.h"
#include "server/nodes/wig/bindings.h"

namespace sinew::server {
namespace {

bool has_widths_of_unknown_units(const Geometry& hair, const Geometry& target) {
  const auto has = [&](const char* name) { return hair.find_attribute(name) != nullptr; };
  return (has("width") || has("radius") || has("groom_width")) &&
         constant_value(hair, "meters_per_unit") * constant_value(target, "meters_per_unit") == 0;
}

}  // namespace

NodeResult run(const v1::AttachHair& node, Context& context) {
  const Geometry& rest = context.geometry(node.rest_hair());
  const Geometry& target = context.geometry(node.target());
  const Geometry& posed = context.pose_of(rest, node.posed_hair());
  Report report;
  const Roots& roots = bind_roots(context, node.rest_hair(), node.source());
  const Head& head = bind_head(context, node.target());
  const UvOverlaps& overlaps = context.bind([&] { return UvOverlaps(head); }, node.target());
  Geometry hair = attach(posed, roots, head, overlaps, report);
  set_face_coordinates(hair, roots, target);
  if (node.has_moving_hair()) {
    const Geometry& moving = context.geometry(node.moving_hair());
    require_same_topology(posed, moving);
    hair = deformed(hair, moving.origin, moving.points);
    hair.axes = moving.axes;
  }
  if (has_directions(rest)) turn_directions(rest, overall_motion(rest, roots, hair).rotation, hair);
  std::optional<double> growth;
  if (node.scale_widths()) {
    growth = overall_motion(rest, roots, posed).scale;
  } else if (has_widths_of_unknown_units(rest, target)) {
    // No head is twice as large as another, so beyond that it is the units that differ.
    const double scale = overall_motion(rest, roots, posed).scale;
    if (scale <= 0.5 || scale >= 2) growth = scale;
  }
  adopt_units(hair, target, growth);
  NodeResult result = result_of(std::move(hair));
  result.report = std::move(report);
  return result;
}

}  // namespace sinew::server
