#pragma once

#include "core/wig/skin/hair_split.h"
#include "core/wig/skin/skin_hair.h"
#include "server/nodes/context.h"

// A split_hair parts a layer into scalp hair and hair that rides the skin. Either may be absent.
namespace sinew::server {

const HairSplit& bind_split(Context& context, const v1::Input& hair, const v1::Input& head);
const SkinHair& bind_skin_hair(Context& context, const v1::Input& hair, const v1::Input& head);

/// Whether it has no points.
[[nodiscard]] bool is_absent(const Context& context, const v1::Input& part);

/// So many absent outputs.
[[nodiscard]] NodeResult no_geometry(int count);

/// Runs a node with an output for each layer on those whose `hair` is not absent.
template <class Node, class Hair, class Run>
NodeResult without_absent_layers(const Node& node, Context& context, Hair hair, const Run& run) {
  const auto has_hair = [&](const typename Node::Layer& layer) {
    return !is_absent(context, (layer.*hair)());
  };
  Node present = node;
  present.clear_layers();
  for (const auto& layer : node.layers()) {
    if (has_hair(layer)) *present.add_layers() = layer;
  }
  NodeResult result = present.layers().empty() ? NodeResult{} : run(present, context);
  for (int k = 0; k < node.layers_size(); ++k) {
    if (!has_hair(node.layers(k)))
      result.outputs.insert(result.outputs.begin() + k, no_geometry(1).outputs.front());
  }
  return result;
}

/// Adds the buried points and the figures of the node's skin hair to those of its scalp hair. Of
/// two figures with one name, the one nearer its limit stays.
[[nodiscard]] NodeResult with_skin_hair_measured(const v1::MeasureRefit& node, Context& context,
                                                 NodeResult of_scalp);

}  // namespace sinew::server
