#include "server/nodes/kinds.h"

#include <algorithm>

#include "core/geometry/errors.h"

namespace sinew::server {
namespace {

template <class Parameters>
std::vector<std::string> layer_names(const Parameters& node) {
  std::vector<std::string> names;
  for (const auto& layer : node.layers()) {
    if (layer.name().empty() || std::ranges::count(names, layer.name()) > 0) break;
    names.push_back(layer.name());
  }
  if (names.empty() || names.size() > 64 || std::ssize(names) != node.layers_size()) {
    throw InputError("it needs from 1 to 64 layers, each with a name of its own.");
  }
  return names;
}

template <class Parameters>
NodeKind kind(const std::vector<std::string>& outputs) {
  const google::protobuf::Descriptor& node = *v1::Node::descriptor();
  int index = 0;
  while (node.field(index)->message_type() != Parameters::descriptor()) ++index;
  return {node.field(index),
          [outputs](const google::protobuf::Message& /*parameters*/) { return outputs; },
          [](const google::protobuf::Message& parameters, Context& context) {
            return run(static_cast<const Parameters&>(parameters), context);
          }};
}

template <class Parameters>
NodeKind kind_with_an_output_per_layer() {
  NodeKind layered = kind<Parameters>({});
  layered.outputs = [](const google::protobuf::Message& parameters) {
    return layer_names(static_cast<const Parameters&>(parameters));
  };
  return layered;
}

NodeKind reading_time(NodeKind kind) {
  kind.reads_time = true;
  return kind;
}

}  // namespace

std::span<const NodeKind> node_kinds() {
  static const std::vector<NodeKind> kinds = {
      kind<v1::Upload>({"value"}),
      kind<v1::Picture>({"image"}),
      kind<v1::ProfileMover>({"surface"}),
      kind<v1::ProposeCurvenet>({"curvenet", "scalp"}),
      kind<v1::FitCurvenet>({"curvenet"}),
      kind<v1::ConformScalp>({"scalp"}),
      kind<v1::BuildShell>({"shell"}),
      kind_with_an_output_per_layer<v1::RefitShells>(),
      kind<v1::FollowShell>({"hair"}),
      kind_with_an_output_per_layer<v1::SeatHair>(),
      kind<v1::MeasureRefit>({"buried"}),
      kind<v1::FollowSurface>({"geometry"}),
      kind<v1::CarryCurvenet>({"curvenet"}),
      kind<v1::ProposeShaping>({"curvenet"}),
      kind<v1::ShapeShell>({"shell", "curvenet", "source_shell", "knot_frames"}),
      kind<v1::AttachHair>({"hair"}),
      kind<v1::LandmarkRefit>({"hair"}),
      kind<v1::GrowHair>({"hair"}),
      kind<v1::TransferMap>({"image"}),
      kind<v1::Wrap>({"mesh"}),
      kind<v1::TransferAttributes>({"geometry"}),
      reading_time(kind<v1::ShapeRig>({"field", "proxies"})),
      reading_time(kind<v1::GlslField>({"field", "proxies"})),
      kind<v1::MeshField>({"mesh"}),
      kind<v1::MeshToVolume>({"volume"}),
      kind<v1::PartMasks>({"mesh"}),
      kind<v1::IsolateRegion>({"mesh"}),
      reading_time(kind<v1::RayDistance>({"mesh"})),
      reading_time(kind<v1::Circuits>({"circuits", "carried"})),
      reading_time(kind<v1::Skinning>({"mesh", "rest", "skeleton"})),
      reading_time(kind<v1::Muscles>({"mesh", "nurbs", "rest"})),
      reading_time(kind<v1::Skin>({"mesh", "fat", "checkpoint"})),
      kind<v1::ProposeSkin>({"muscles", "bones", "maps"}),
      reading_time(kind<v1::Tail>({"feathers", "joints", "robe"})),
      kind<v1::MeasureTail>({"crossings"}),
  };
  return kinds;
}

const google::protobuf::Message& parameters_of(const v1::Node& node) {
  return v1::Node::GetReflection()->GetMessage(node, kind_of(node)->field);
}

const NodeKind* kind_of(const v1::Node& node) {
  const auto kinds = node_kinds();
  const auto found = std::ranges::find(kinds, node.kind_case(),
                                       [](const NodeKind& kind) { return kind.field->number(); });
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace sinew::server
