#include "client/cpp/rig.h"

#include <algorithm>

namespace sinew::client {

v1::Input input(const std::string& node, const std::string& output) {
  v1::Input message;
  message.set_node(node);
  message.set_output(output);
  return message;
}

v1::Node& Rig::node(const std::string& name) {
  for (v1::Node& known : *message.mutable_nodes()) {
    if (known.name() == name) return known;
  }
  v1::Node& added = *message.add_nodes();
  added.set_name(name);
  return added;
}

bool Rig::has_node(const std::string& name) const {
  return std::ranges::count(message.nodes(), name, &v1::Node::name) > 0;
}

v1::Input Rig::upload(const std::string& name, const Value& value) {
  v1::Upload& upload = *node(name).mutable_upload();
  upload.Clear();
  *upload.mutable_value() = wire::encode(value, blobs);
  return input(name);
}

void Rig::add_output(const std::string& name, const v1::Input& from) {
  v1::Output& output = *message.add_outputs();
  output.set_name(name);
  *output.mutable_from() = from;
}

}  // namespace sinew::client
