#include "client/job/origins.h"

#include <algorithm>

#include "client/formats/motion.h"
#include "client/formats/reading.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "client/job/timing.h"
#include "core/geometry/looping.h"
#include "wire/kinds.h"

namespace sinew::job {
namespace {

/// Null unless the chain of deformed inputs ends in an upload.
const v1::Node* upload_behind(const v1::Rig& rig, const v1::Input& output) {
  const v1::Input* input = &output;
  // A cycle is left for the server to refuse.
  for (int step = 0; input != nullptr && step < rig.nodes_size(); ++step) {
    const auto node = std::ranges::find(rig.nodes(), input->node(), &v1::Node::name);
    if (node == rig.nodes().end()) return nullptr;
    if (node->has_upload()) return &*node;
    input = wire::deformed_input(*node, input->output());
  }
  return nullptr;
}

}  // namespace

std::set<std::string> deformed_uploads(const v1::Rig& rig) {
  std::set<std::string> names;
  for (const v1::Output& output : rig.outputs()) {
    if (const v1::Node* node = upload_behind(rig, output.from())) names.insert(node->name());
  }
  return names;
}

const v1::Node* anatomy_under(const v1::Rig& rig, const std::string& output) {
  const auto node_of = [&](const v1::Input& input) {
    const auto node = std::ranges::find(rig.nodes(), input.node(), &v1::Node::name);
    return node != rig.nodes().end() ? &*node : nullptr;
  };
  const auto named = std::ranges::find(rig.outputs(), output, &v1::Output::name);
  const v1::Node* hair = named != rig.outputs().end() ? node_of(named->from()) : nullptr;
  if (hair == nullptr || hair->attach_hair().has_moving_hair()) return nullptr;
  const v1::Node* anatomy =
      node_of(hair->has_tuck_hair() ? hair->tuck_hair().target() : hair->attach_hair().target());
  if (anatomy == nullptr || !anatomy->has_find_anatomy()) return nullptr;
  const v1::Node* mesh = node_of(anatomy->find_anatomy().mesh());
  return mesh != nullptr && mesh->upload().value().has_geometry() ? anatomy : nullptr;
}

std::shared_ptr<const formats::Origin> origin_of(const v1::Rig& rig, const std::string& output,
                                                 const Inputs& inputs,
                                                 formats::Warnings& warnings) {
  const auto named = std::ranges::find(rig.outputs(), output, &v1::Output::name);
  const v1::Node* node = named != rig.outputs().end() ? upload_behind(rig, named->from()) : nullptr;
  return node != nullptr ? origin_of_upload(rig, node->name(), inputs, warnings) : nullptr;
}

std::shared_ptr<const formats::Origin> origin_of_upload(const v1::Rig& rig, const std::string& name,
                                                        const Inputs& inputs,
                                                        formats::Warnings& warnings) {
  if (!inputs.placements.contains(name)) return nullptr;
  const auto node = std::ranges::find(rig.nodes(), name, &v1::Node::name);
  const Placement& placement = inputs.placements.at(name);
  const v1::File& file = placement.file;
  if (formats::format_of(file.path()).name.empty()) return nullptr;

  auto origin = std::make_shared<formats::Origin>();
  origin->source = source_of(file, placement.path);
  origin->asset = read_asset(file, placement.path, warnings);
  // A job plays a clip by its own frames, and not by those of the clip's file.
  if (auto& own = origin->asset.rig; own && holds_clips(file))
    own = formats::TimedCharacter{std::move(own->character)};
  origin->is_posed = node->upload().value().has_character();
  std::vector<formats::Extra>& extras = origin->asset.extras;
  if (origin->is_posed) {
    // Reading it as a character has warned of the rig's limits.
    formats::erase_extras(extras, formats::kLimitsOfRig);
    formats::erase_extras(extras, formats::kMotionInRig);
  } else if (!file.frames().empty()) {
    formats::erase_extras(extras, formats::kMotion);
  }
  origin->placing = placement.change;
  if (node->upload().has_start_frame()) origin->start_frame = node->upload().start_frame();
  // Frames that are read from one stage are poses of its rig, at its own time codes.
  const bool is_sequence = !file.frames().empty() && has_frame_mark(file.path());
  if (const auto& played = origin->asset.rig;
      played && !origin->is_posed && !file.frames().empty() && holds_samples(file)) {
    origin->is_posed = true;
    origin->start_frame = played->start_frame;
  }
  origin->is_written_back = !(is_sequence && holds_samples(file));
  if (auto& played = origin->asset.rig;
      played && origin->is_posed && file.outside() == v1::OUTSIDE_LOOP) {
    lengthen_clip(played->character,
                  (played->end_frame - played->start_frame) / played->frames_per_second);
    loop_clip(played->character);
  }
  // The job has chosen its clip, and has told the user if that was not plain.
  if (origin->is_posed) origin->asset.clips.clear();
  return origin;
}

}  // namespace sinew::job
