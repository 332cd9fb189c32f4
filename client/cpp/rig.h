#pragma once

#include <string>

#include "sinew/v1/rig.pb.h"
#include "wire/values.h"

namespace sinew::client {

/// An output of a node; its first, if none is named.
[[nodiscard]] v1::Input input(const std::string& node, const std::string& output = {});

/// A rig, with the arrays that its uploads refer to.
struct Rig {
  v1::Rig message;
  wire::Blobs blobs;

  /// The node of that name, which is added if there is none.
  v1::Node& node(const std::string& name);

  [[nodiscard]] bool has_node(const std::string& name) const;

  /// Makes the node of that name an upload, whatever it was before.
  v1::Input upload(const std::string& name, const Value& value);

  void add_output(const std::string& name, const v1::Input& from);
};

}  // namespace sinew::client
