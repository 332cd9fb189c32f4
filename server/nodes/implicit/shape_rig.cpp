#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "core/implicit/shapes/shapes.h"
#include "server/nodes/context.h"
#include "server/nodes/implicit/messages.h"

namespace sinew::server {
namespace {

implicit::Form form_of(const v1::Shape& shape) {
  using wire::decode;
  if (shape.has_sphere()) return implicit::Sphere{shape.sphere().radius()};
  if (shape.has_ellipsoid()) return implicit::Ellipsoid{decode(shape.ellipsoid().radii())};
  if (const auto& m = shape.box(); shape.has_box())
    return implicit::RoundedBox{decode(m.size()), m.rounding()};
  if (const auto& m = shape.torus(); shape.has_torus())
    return implicit::Torus{m.radius(), m.tube_radius()};
  if (const auto& m = shape.capsule(); shape.has_capsule())
    return implicit::RoundCone{decode(m.start()), decode(m.end()), m.radius(), m.radius()};
  if (const auto& m = shape.round_cone(); shape.has_round_cone())
    return implicit::RoundCone{decode(m.start()), decode(m.end()), m.start_radius(),
                               m.end_radius()};
  if (shape.has_group()) return implicit::Group{};
  if (shape.operation() > v1::OPERATION_UNION || shape.has_blend() || shape.has_presence() ||
      !shape.parts().empty()) {
    throw InputError(
        fmt::format("The shape {:?} has no form, so it can have no operation, blend, presence or "
                    "parts. To give "
                    "them to the shapes that it carries, make it a group.",
                    shape.name()));
  }
  return {};
}

std::vector<implicit::Shape> shapes_of(const v1::ShapeRig& rig) {
  std::vector<implicit::Shape> shapes;
  shapes.reserve(rig.shapes_size());
  for (const v1::Shape& message : rig.shapes()) {
    implicit::Shape& shape = shapes.emplace_back(implicit::Shape{message.name(), form_of(message),
                                                                 wire::decode(message.translate()),
                                                                 wire::decode(message.rotate())});
    const v1::Scale& scale = message.scale();
    if (scale.has_x()) shape.scale.x() = scale.x();
    if (scale.has_y()) shape.scale.y() = scale.y();
    if (scale.has_z()) shape.scale.z() = scale.z();
    shape.parent = message.parent();
    shape.operation = decode(message.operation());
    if (message.has_blend()) shape.blend = message.blend();
    if (message.has_presence()) shape.presence = message.presence();
    shape.parts.assign(message.parts().begin(), message.parts().end());
  }
  return shapes;
}

}  // namespace

NodeResult run(const v1::ShapeRig& node, Context& context) {
  implicit::Field field =
      implicit::shape_field(shapes_of(node), shapes_of(context.node(kInstant).shape_rig()),
                            kInstant / context.frames_per_second(), context.node_name());
  field.voxel_size = node.has_voxel_size()
                         ? node.voxel_size()
                         : implicit::default_voxel_size(implicit::shape_bounds(
                               shapes_of(context.at(1).node().shape_rig()), context.node_name()));
  if (node.has_bounds()) {
    implicit::require_sound_bounds(decode(node.bounds()));
    field.bounds = decode(node.bounds());
    field.is_cut_at_bounds = true;
  }
  return field_result(std::move(field), context);
}

}  // namespace sinew::server
