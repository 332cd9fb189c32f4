#include "client/job/playing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/formats/files.h"
#include "client/formats/reading.h"
#include "client/formats/usd.h"
#include "client/job/file_values.h"
#include "client/job/frames.h"
#include "core/geometry/errors.h"
#include "wire/messages.h"
#include "wire/playback.h"

namespace sinew::job {
namespace {

/// The nodes that others read only for how they are in each frame, and never as a rest shape.
std::set<std::string> nodes_taken_as_poses(const v1::Rig& rig) {
  std::map<std::string, bool> is_pose;
  for (const v1::Node& node : rig.nodes()) {
    if (node.has_picture() || node.has_upload()) continue;
    wire::for_each_message(node, [&](const auto& message, const std::string& path) {
      const auto* input = dynamic_cast<const v1::Input*>(&message);
      if (input == nullptr) return;
      const std::string field = path.substr(path.rfind('.') + 1);
      is_pose.try_emplace(input->node(), true).first->second &= std::ranges::any_of(
          std::array{"posed", "moving", "driver", "anatomy", "colliders", "guides"},
          [&](const char* word) { return field.starts_with(word); });
    });
  }
  std::set<std::string> poses;
  for (const auto& [name, only] : is_pose) {
    if (only) poses.insert(name);
  }
  return poses;
}

void give_own_frames(v1::File& file, Use use) {
  formats::Warnings ignored;
  if (use == Use::kSurfaces && formats::is_usd(file.path())) {
    const formats::UsdNurbs read = formats::read_usd_nurbs(file.path(), file.prim(), ignored);
    if (read.moves) {
      throw InputError(formats::printable(file.path()) +
                       ": its NURBS move, and only their first pose can be read. Write a file for "
                       "each frame, and give the node their `frames`.");
    }
    if (!read.nurbs.surfaces.empty()) return;
  }
  const formats::Samples read =
      formats::read_samples(source_of(file, file.path()), preferred_kind(file), {}, ignored);
  const std::optional<wire::FrameSpan> span = frames_of_stage(read);
  if (!span) return;
  file.set_frames(fmt::format("{}-{},{}", format_frames({std::floor(span->first)}),
                              format_frames({std::ceil(span->last)}),
                              format_frames(read.authored_times)));
}

bool has_clip(const v1::File& file) {
  formats::Warnings ignored;
  const auto character =
      std::get<Character>(read_value(file, file.path(), Use::kCharacter, ignored));
  return character.duration() > character.start();
}

/// Whatever took the file then takes its skinned mesh.
void add_skinning(client::Rig& rig, const std::string& file, std::set<std::string>& needed) {
  std::string skinning = file + "_skinning";
  while (rig.has_node(skinning)) skinning += '_';
  needed.insert(skinning);
  for (const v1::Input* input : wire::find_all<v1::Input>(rig.message)) {
    if (input->node() == file && (input->output().empty() || input->output() == "value"))
      *const_cast<v1::Input*>(input) = client::input(skinning);
  }
  *rig.node(skinning).mutable_skinning()->mutable_character() = client::input(file);
}

}  // namespace

void play_moving_files(client::Rig& rig, std::set<std::string>& needed,
                       std::span<const double> frames) {
  const std::set<std::string> poses = nodes_taken_as_poses(rig.message);
  std::map<std::string, Use> uses = uses_of_nodes(rig.message);
  for (int index = 0; index < rig.message.nodes_size(); ++index) {
    v1::Node& node = *rig.message.mutable_nodes(index);
    if (!node.has_file()) continue;
    v1::File& file = *node.mutable_file();
    const bool has_frames = !file.frames().empty();
    if (has_frames ? has_frame_mark(file.path()) : !poses.contains(node.name())) continue;
    // Needed or not, it may set the job's rate.
    if (holds_samples(file)) {
      if (!has_frames) give_own_frames(file, uses[node.name()]);
      continue;
    }
    if (!needed.contains(node.name())) continue;
    const std::string name = formats::printable(file.path());
    const bool plays = !file.animation().empty() ||
                       (holds_clips(file) && preferred_kind(file) == Kind::kMesh && has_clip(file));
    if (has_frames) {
      const auto [first, last] = std::ranges::minmax(parse_frames(file.frames()));
      if (!plays && first < last) {
        throw InputError(fmt::format(
            "{}: it has frames {}, but would be the same in all. Name a file for each, as in "
            "head.####.obj, or a USD or Alembic file, or a glTF or FBX mesh with a clip.",
            name, formats::printable(file.frames())));
      }
      if (plays && file.outside() == v1::OUTSIDE_UNSPECIFIED)
        wire::require_covered(name, {first, last}, frames, wire::hold_or_loop(node.name()));
      file.clear_frames();
    }
    if (plays && uses[node.name()] != Use::kCharacter) add_skinning(rig, node.name(), needed);
  }
}

}  // namespace sinew::job
