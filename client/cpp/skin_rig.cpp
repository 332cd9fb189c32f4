#include "client/cpp/skin_rig.h"

#include "core/base/decimal.h"

namespace sinew::client {
namespace {

/// Sets each field of `message` that an attribute on `domain` is named as.
void set_from_attributes(const Geometry& curves, Domain domain, int index,
                         google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  for (const Attribute& attribute : curves.attributes) {
    const auto* field = message.GetDescriptor()->FindFieldByName(attribute.name);
    if (attribute.domain != domain || field == nullptr) continue;
    if (!attribute.labels.empty()) {
      reflection.SetString(
          &message, field,
          attribute.labels[std::get<std::vector<std::int32_t>>(attribute.values)[index]]);
      continue;
    }
    const float* value =
        &std::get<std::vector<float>>(attribute.values)[1L * index * attribute.width];
    if (attribute.width == 1) {
      reflection.SetDouble(&message, field, as_decimal(*value));
    } else {
      wire::set_vector(dynamic_cast<v1::Vector&>(*reflection.MutableMessage(&message, field)),
                       Eigen::Vector3f(value).unaryExpr(&as_decimal));
    }
  }
}

void add_muscles(const Geometry& curves, v1::Muscles& node) {
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    v1::Muscle& muscle = *node.add_muscles();
    set_from_attributes(curves, Domain::kElement, curve, muscle);
    for (const int point : curves.element(curve)) {
      v1::Muscle::Attachment& attachment = *muscle.add_path();
      wire::set_vector(*attachment.mutable_position(),
                       curves.origin + curves.points.col(point).unaryExpr(&as_decimal));
      set_from_attributes(curves, Domain::kPoint, point, attachment);
      if (attachment.second_joint().empty()) attachment.clear_second_share();
    }
  }
}

}  // namespace

void add_skin_proposal(Rig& rig) {
  *rig.node("proposal").mutable_propose_skin()->mutable_character() = input("character");
  for (const std::string output : {"muscles", "bones", "maps"})
    rig.add_output("proposed_" + output, input("proposal", output));
}

void add_muscles_and_skin(Rig& rig, const Geometry& muscles, bool has_bones) {
  v1::Skin& skin = *rig.node("skin").mutable_skin();
  *skin.mutable_character() = input("character");
  *skin.mutable_maps() = input("maps");
  skin.set_solver(v1::Skin::SOLVER_STATIC);
  *rig.node("skinned").mutable_skinning()->mutable_character() = input("character");
  v1::Picture& picture = *rig.node("preview").mutable_picture();
  picture.add_views(v1::Picture::VIEW_FRONT);
  picture.add_views(v1::Picture::VIEW_SIDE);
  picture.set_tile_size(500);
  for (const char* shown : {"skinned", "skin", "muscles"}) {
    v1::Picture::Panel& panel = *picture.add_panels();
    panel.set_caption(shown);
    *panel.add_bodies() = input(shown);
  }
  const auto put_beneath = [&](const std::string& node) {
    v1::Skin::Beneath& beneath = *skin.add_beneath();
    *beneath.mutable_posed() = input(node);
    *beneath.mutable_rest() = input(node, "rest");
  };
  v1::Muscles& muscle_node = *rig.node("muscles").mutable_muscles();
  *muscle_node.mutable_character() = input("character");
  add_muscles(muscles, muscle_node);
  put_beneath("muscles");
  for (const char* node : {"skin", "muscles", "skinned"}) rig.add_output(node, input(node));
  if (has_bones) {
    v1::Skinning& bones = *rig.node("bones").mutable_skinning();
    *bones.mutable_character() = input("character");
    *bones.mutable_parts() = input("rest_bones");
    put_beneath("bones");
    *picture.mutable_panels(2)->add_bodies() = input("bones");
    rig.add_output("bones", input("bones"));
  }
  rig.add_output("nurbs", input("muscles", "nurbs"));
  rig.add_output("skeleton", input("skinned", "skeleton"));
  for (const char* output : {"fat", "checkpoint"}) rig.add_output(output, input("skin", output));
  rig.add_output("preview", input("preview"));
}

}  // namespace sinew::client
