#include "client/job/migration.h"

#include <algorithm>
#include <string>
#include <vector>

namespace sinew::job {
namespace {

using Names = std::vector<std::string>;

bool has_all(const google::protobuf::Message& message, const Names& fields) {
  return std::ranges::all_of(fields, [&](const std::string& name) {
    return message.GetReflection()->HasField(message,
                                             message.GetDescriptor()->FindFieldByName(name));
  });
}

/// With its keys. `parameters` are the node's.
void drop_field(v1::Node& node, google::protobuf::Message& parameters, const std::string& name) {
  parameters.GetReflection()->ClearField(&parameters,
                                         parameters.GetDescriptor()->FindFieldByName(name));
  auto& tracks = *node.mutable_tracks();
  const auto is_its = [&](const v1::Track& track) {
    return (track.parameter() + '.').starts_with(name + '.');
  };
  tracks.erase(std::remove_if(tracks.begin(), tracks.end(), is_its), tracks.end());
}

/// Null unless the input is an upload, as all of an export's are.
const v1::Upload* upload_of(const v1::Rig& rig, const v1::Input& input) {
  const auto node = std::ranges::find(rig.nodes(), input.node(), &v1::Node::name);
  return node != rig.nodes().end() && node->has_upload() ? &node->upload() : nullptr;
}

void drop_pose_beside_guides(const v1::Rig& rig, v1::Node& node) {
  const Names pose = {"translate", "rotate", "fan",  "lift", "swing",
                      "roll",      "cup",    "bend", "curl", "twist"};
  if (upload_of(rig, node.tail().guides()) == nullptr || !has_all(node.tail(), pose)) return;
  for (const std::string& name : pose) drop_field(node, *node.mutable_tail(), name);
}

void drop_numbers_beside_maps(const v1::Rig& rig, v1::Node& node) {
  const Names forces = {"bound",    "attach", "slide", "max_slide", "fat_keep", "stretch",
                        "compress", "bend",   "mass",  "damping",   "gravity"};
  const v1::Upload* maps = upload_of(rig, node.skin().maps());
  if (maps == nullptr || !has_all(node.skin(), forces)) return;
  for (const v1::Attribute& map : maps->value().geometry().attributes()) {
    if (std::ranges::count(forces, map.name()) > 0)
      drop_field(node, *node.mutable_skin(), map.name());
  }
}

void drop_relaxing_of_affine_wrap(const v1::Rig& rig, v1::Node& node) {
  if (node.wrap().mode() != v1::Wrap::MODE_AFFINE ||
      upload_of(rig, node.wrap().source()) == nullptr)
    return;
  for (const char* name : {"stiffness", "snap"}) drop_field(node, *node.mutable_wrap(), name);
}

}  // namespace

void drop_overridden_settings(v1::Job& job) {
  for (v1::Node& node : *job.mutable_rig()->mutable_nodes()) {
    if (node.has_tail()) drop_pose_beside_guides(job.rig(), node);
    if (node.has_skin()) drop_numbers_beside_maps(job.rig(), node);
    if (node.has_wrap()) drop_relaxing_of_affine_wrap(job.rig(), node);
  }
}

}  // namespace sinew::job
