#pragma once

#include <string>
#include <vector>

#include "client/cpp/rig.h"

namespace sinew::test {

/// A small rig in which as many of one node's fields as can be have something to do.
struct SchemaScene {
  std::string name;
  client::Rig rig;  ///< Its outputs are what the node gives.
  std::string node;
  double frame;
};

/// Those of one kind of node, such as "skin", each once for each of its solvers or modes.
[[nodiscard]] std::vector<SchemaScene> schema_scenes(const std::string& kind);

}  // namespace sinew::test
