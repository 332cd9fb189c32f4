#include "server/nodes/kinds.h"

#include <algorithm>

namespace sinew::server {
namespace {

template <class Parameters>
NodeKind kind(std::vector<std::string_view> outputs) {
  const google::protobuf::Descriptor& node = *v1::Node::descriptor();
  int index = 0;
  while (node.field(index)->message_type() != Parameters::descriptor()) ++index;
  return {node.field(index), std::move(outputs),
          [](const google::protobuf::Message& parameters, Context& context) {
            return run(static_cast<const Parameters&>(parameters), context);
          }};
}

}  // namespace

std::span<const NodeKind> node_kinds() {
  static const std::vector<NodeKind> kinds = {
      kind<v1::Upload>({"value"}),         kind<v1::Picture>({"image"}),
      kind<v1::ProfileMover>({"surface"}), kind<v1::ProposeCurvenet>({"curvenet", "scalp"}),
      kind<v1::FitCurvenet>({"curvenet"}), kind<v1::ConformScalp>({"scalp"}),
      kind<v1::BuildShell>({"shell"}),     kind<v1::RefitShell>({"shell"}),
      kind<v1::FollowShell>({"hair"}),     kind<v1::SeatHair>({"hair"}),
      kind<v1::MeasureRefit>({"buried"}),
  };
  return kinds;
}

const NodeKind* kind_of(const v1::Node& node) {
  const auto kinds = node_kinds();
  const auto found = std::ranges::find(kinds, node.kind_case(),
                                       [](const NodeKind& kind) { return kind.field->number(); });
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace sinew::server
