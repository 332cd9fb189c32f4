#pragma once

#include <span>
#include <string>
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
NodeResult run(const v1::RefitShells& node, Context& context);
NodeResult run(const v1::FollowShell& node, Context& context);
NodeResult run(const v1::SeatHair& node, Context& context);
NodeResult run(const v1::MeasureRefit& node, Context& context);
NodeResult run(const v1::FollowSurface& node, Context& context);
NodeResult run(const v1::CarryCurvenet& node, Context& context);
NodeResult run(const v1::ProposeShaping& node, Context& context);
NodeResult run(const v1::ShapeShell& node, Context& context);
NodeResult run(const v1::AttachHair& node, Context& context);
NodeResult run(const v1::LandmarkRefit& node, Context& context);
NodeResult run(const v1::GrowHair& node, Context& context);
NodeResult run(const v1::TransferMap& node, Context& context);
NodeResult run(const v1::Wrap& node, Context& context);
NodeResult run(const v1::TransferAttributes& node, Context& context);
NodeResult run(const v1::ShapeRig& node, Context& context);
NodeResult run(const v1::GlslField& node, Context& context);
NodeResult run(const v1::MeshField& node, Context& context);
NodeResult run(const v1::MeshToVolume& node, Context& context);
NodeResult run(const v1::PartMasks& node, Context& context);
NodeResult run(const v1::IsolateRegion& node, Context& context);
NodeResult run(const v1::RayDistance& node, Context& context);
NodeResult run(const v1::Circuits& node, Context& context);
NodeResult run(const v1::Skinning& node, Context& context);
NodeResult run(const v1::Muscles& node, Context& context);
NodeResult run(const v1::Skin& node, Context& context);
NodeResult run(const v1::ProposeSkin& node, Context& context);
NodeResult run(const v1::Tail& node, Context& context);
NodeResult run(const v1::MeasureTail& node, Context& context);

struct NodeKind {
  const google::protobuf::FieldDescriptor* field;  ///< In Node.kind.
  /// The names of its outputs. Throws InputError if they are layers that are not rightly named.
  std::function<std::vector<std::string>(const google::protobuf::Message& parameters)> outputs;
  NodeResult (*run)(const google::protobuf::Message& parameters, Context& context);
  /// Its result depends on the frame, or on other frames, and not just on what it is given.
  bool reads_time = false;
};

[[nodiscard]] std::span<const NodeKind> node_kinds();

/// Null for a node that has no kind, or one that only clients know.
[[nodiscard]] const NodeKind* kind_of(const v1::Node& node);

/// The message of the node's own kind, which it must have.
[[nodiscard]] const google::protobuf::Message& parameters_of(const v1::Node& node);

}  // namespace sinew::server
