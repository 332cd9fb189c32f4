#include "server/nodes/context.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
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
    const auto* image = std::get_if<Image>(output.get());
    bytes += image != nullptr ? image->pixels.size() : std::get<Geometry>(*output).byte_size();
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
    key += input->node().empty() ? "unconnected" : resolve_(*input).hash;
  }
  return key;
}

const Geometry& Context::geometry(const v1::Input& input) const {
  return as<Geometry>(*resolve_(input).value, input, "geometry");
}

const Image& Context::image(const v1::Input& input) const {
  return as<Image>(*resolve_(input).value, input, "an image");
}

}  // namespace sinew::server
