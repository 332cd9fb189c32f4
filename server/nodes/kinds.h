#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "server/nodes/context.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::server {

// One file each. A node reads its message, calls the core, and returns its outputs.
NodeResult run(const v1::Upload& node, Context& context);
NodeResult run(const v1::Picture& node, Context& context);
NodeResult run(const v1::ProfileMover& node, Context& context);
NodeResult run(const v1::ProposeCurvenet& node, Context& context);
NodeResult run(const v1::FitCurvenet& node, Context& context);
NodeResult run(const v1::ConformScalp& node, Context& context);
NodeResult run(const v1::BuildShell& node, Context& context);
NodeResult run(const v1::RefitShell& node, Context& context);
NodeResult run(const v1::FollowShell& node, Context& context);
NodeResult run(const v1::SeatHair& node, Context& context);
NodeResult run(const v1::MeasureRefit& node, Context& context);

struct NodeKind {
  const google::protobuf::FieldDescriptor* field;  ///< In Node.kind.
  std::vector<std::string_view> outputs;
  NodeResult (*run)(const google::protobuf::Message& parameters, Context& context);
};

[[nodiscard]] std::span<const NodeKind> node_kinds();

/// Null for a node that has no kind, or one that only clients know.
[[nodiscard]] const NodeKind* kind_of(const v1::Node& node);

}  // namespace sinew::server
