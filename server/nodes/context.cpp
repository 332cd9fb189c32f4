#include "server/nodes/context.h"

#include <fmt/format.h>

#include <cmath>

#include "core/geometry/errors.h"
#include "server/nodes/animation.h"
#include "wire/messages.h"

namespace sinew::server {
namespace {

template <class Wanted>
const Wanted& as(const Value& value, const v1::Input& input, std::string_view wanted) {
  if (const auto* held = std::get_if<Wanted>(&value)) return *held;
  throw InputError(
      fmt::format("The input from \"{}\" is not {}. Connect another node.", input.node(), wanted));
}

}  // namespace

std::size_t NodeResult::byte_size() const {
  std::size_t bytes = 0;
  for (const auto& output : outputs) {
    if (const auto* geometry = std::get_if<Geometry>(output.get())) bytes += geometry->byte_size();
    if (const auto* image = std::get_if<Image>(output.get())) bytes += image->pixels.size();
    if (const auto* text = std::get_if<Document>(output.get())) bytes += text->content.size();
    if (const auto* character = std::get_if<Character>(output.get()))
      bytes += character->byte_size();
    if (const auto* nurbs = std::get_if<Nurbs>(output.get())) bytes += nurbs->byte_size();
  }
  return bytes;
}

NodeResult result_of_each(std::vector<Geometry> outputs) {
  NodeResult result;
  for (Geometry& output : outputs)
    result.outputs.push_back(std::make_shared<const Value>(std::move(output)));
  return result;
}

std::string Context::key_of(const google::protobuf::Message& message) const {
  std::string key;
  for (const v1::Input* input : wire::find_all<v1::Input>(message)) {
    key += input->node().empty() ? "unconnected" : evaluation_->hash(*input);
  }
  return key;
}

const Geometry& Context::geometry(const v1::Input& input) const {
  return as<Geometry>(evaluation_->value(input), input, "geometry");
}

const Image& Context::image(const v1::Input& input) const {
  return as<Image>(evaluation_->value(input), input, "an image");
}

const Document& Context::document(const v1::Input& input) const {
  return as<Document>(evaluation_->value(input), input, "a document");
}

const Character& Context::character(const v1::Input& input) const {
  return as<Character>(evaluation_->value(input), input, "a character");
}

const implicit::Field& Context::field(const v1::Input& input) const {
  return *as<SharedField>(evaluation_->value(input), input, "a field");
}

const Geometry& Context::pose_of(const Geometry& rest, const v1::Input& input) {
  const Geometry& posed = geometry(input);
  require_same_topology(rest, posed);
  if (posed.element_count() == rest.element_count() && posed.kind == rest.kind) return posed;
  const auto whole = std::make_shared<Geometry>(deformed(rest, posed.origin, posed.points));
  whole->source = posed.source;
  whole->axes = posed.axes;
  in_use_.push_back(whole);
  return *whole;
}

const Geometry* Context::optional_geometry(const v1::Input& input) const {
  return input.node().empty() ? nullptr : &geometry(input);
}

v1::Node Context::node(double ahead) const { return node_at(node_, frame(), ahead); }

Context Context::at(double other) const {
  if (!std::isfinite(other)) throw InputError("A frame's time is not a finite number.");
  return {node_, other == frame() ? evaluation_ : evaluation_->at(other), environment_};
}

NodeResult Context::remember(const std::function<NodeResult()>& make) {
  v1::Input own;
  own.set_node(node_.name());
  return cached(evaluation_->hash(own), make);
}

std::string Context::key_of(double number) { return fmt::format("{},", number); }

}  // namespace sinew::server
