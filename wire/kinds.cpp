#include "wire/kinds.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/errors.h"

namespace sinew::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr int kMostLayers = 64;

const v1::NodeKind* annotation_of(const FieldDescriptor* field) {
  if (field == nullptr || field->message_type() == nullptr) return nullptr;
  const google::protobuf::MessageOptions& options = field->message_type()->options();
  return options.HasExtension(v1::node_kind) ? &options.GetExtension(v1::node_kind) : nullptr;
}

const FieldDescriptor* kind_field(const v1::Node& node) {
  return v1::Node::descriptor()->FindFieldByNumber(node.kind_case());
}

std::vector<std::string> layer_names(const Message& owner) {
  const FieldDescriptor* layers = owner.GetDescriptor()->FindFieldByName("layers");
  const FieldDescriptor* name_field = layers->message_type()->FindFieldByName("name");
  const int count = owner.GetReflection()->FieldSize(owner, layers);
  std::vector<std::string> names;
  for (int k = 0; k < std::min(count, kMostLayers); ++k) {
    const Message& layer = owner.GetReflection()->GetRepeatedMessage(owner, layers, k);
    std::string name = layer.GetReflection()->GetString(layer, name_field);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  if (names.empty() || std::ssize(names) != count) {
    throw InputError(
        fmt::format("it needs from 1 to {} layers, each with a name of its own.", kMostLayers));
  }
  return names;
}

}  // namespace

std::vector<std::string> kind_names() {
  const google::protobuf::Descriptor& node = *v1::Node::descriptor();
  std::vector<std::string> names;
  for (int k = 0; k < node.field_count(); ++k) {
    if (annotation_of(node.field(k)) != nullptr) names.push_back(node.field(k)->name());
  }
  return names;
}

const v1::NodeKind* kind_of(const v1::Node& node) { return annotation_of(kind_field(node)); }

const Message& parameters_of(const v1::Node& node) {
  return v1::Node::GetReflection()->GetMessage(node, kind_field(node));
}

std::vector<std::string> output_names(const v1::Node& node) {
  const v1::NodeKind& kind = *kind_of(node);
  if (kind.output_per_layer()) return layer_names(parameters_of(node));
  return {kind.outputs().begin(), kind.outputs().end()};
}

const v1::Input* deformed_input(const v1::Node& node, const std::string& output) {
  const v1::NodeKind* kind = kind_of(node);
  if (kind == nullptr || kind->deforms().empty()) return nullptr;
  const std::vector<std::string> names = output_names(node);
  const auto index = output.empty() ? 0 : std::ranges::find(names, output) - names.begin();
  if (index >= (kind->output_per_layer() ? std::ssize(names) : 1)) return nullptr;
  const Message* owner = &parameters_of(node);
  if (kind->output_per_layer()) {
    owner = &owner->GetReflection()->GetRepeatedMessage(
        *owner, owner->GetDescriptor()->FindFieldByName("layers"), static_cast<int>(index));
  }
  for (const std::string& name : kind->deforms()) {
    const auto* input = dynamic_cast<const v1::Input*>(
        &owner->GetReflection()->GetMessage(*owner, owner->GetDescriptor()->FindFieldByName(name)));
    if (!input->node().empty()) return input;
  }
  return nullptr;
}

}  // namespace sinew::wire
