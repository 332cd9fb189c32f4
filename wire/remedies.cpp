#include "wire/remedies.h"

#include "wire/values.h"

namespace sinew::wire {

v1::Remedy encode(const Remedy& remedy) {
  v1::Remedy message;
  message.set_node(remedy.node);
  message.set_input(remedy.input);
  for (const auto& [field, value] : remedy.settings) {
    v1::Remedy::Setting& setting = *message.add_settings();
    setting.set_field(field);
    if (const auto* word = std::get_if<std::string>(&value)) setting.set_word(*word);
    if (const auto* number = std::get_if<double>(&value)) setting.set_number(*number);
    if (const auto* vector = std::get_if<std::array<double, 3>>(&value))
      set_vector(*setting.mutable_vector(), Vec3(vector->data()));
  }
  return message;
}

Remedy decode(const v1::Remedy& message) {
  Remedy remedy{.input = message.input(), .node = message.node()};
  for (const v1::Remedy::Setting& setting : message.settings()) {
    auto& [field, value] = remedy.settings.emplace_back();
    field = setting.field();
    if (setting.has_word()) value = setting.word();
    if (setting.has_number()) value = setting.number();
    if (setting.has_vector())
      value = std::array{setting.vector().x(), setting.vector().y(), setting.vector().z()};
  }
  return remedy;
}

}  // namespace sinew::wire
