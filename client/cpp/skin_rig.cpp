#include "client/cpp/skin_rig.h"

#include "client/cpp/standard_rigs.h"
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
  add_standard_rig(rig, "skin_proposal", {{"prefix", "proposed_"}});
}

void add_muscles_and_skin(Rig& rig, const Geometry& muscles, bool has_bones) {
  add_standard_rig(rig, "skin", {{"has_bones", has_bones}});
  add_muscles(muscles, *rig.node("muscles").mutable_muscles());
}

}  // namespace sinew::client
