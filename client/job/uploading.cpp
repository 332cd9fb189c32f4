#include "client/job/uploading.h"

#include <fmt/format.h>

#include "client/formats/files.h"
#include "client/job/anatomies.h"
#include "client/job/arrays.h"
#include "client/job/job_files.h"
#include "client/job/playing.h"
#include "core/parameters/rig.h"
#include "wire/setups.h"
#include "wire/timeline.h"

namespace sinew::job {
namespace {

/// Stills and characters come first, since which samples are read may depend on when a clip starts.
class Uploader {
 public:
  Uploader(client::Rig& rig, const Needs& needs, std::set<std::string> needed,
           formats::Warnings& warnings)
      : rig_(rig),
        needs_(needs),
        needed_(std::move(needed)),
        files_(rig.message, needed_, needs, warnings) {}

  Inputs run() {
    // A repeated name is read once, and left for the server to refuse.
    std::vector<v1::Node*> uploads;
    for (v1::Node& node : *rig_.message.mutable_nodes()) {
      const bool is_needed = needed_.erase(node.name()) > 0;
      if (is_needed && (node.has_file() || node.has_upload())) {
        read_still(node);
        uploads.push_back(&node);
      } else if (node.has_file()) {
        node.mutable_upload();
      }
    }
    if (const auto rate = files_.frames_per_second()) rig_.message.set_frames_per_second(*rate);
    for (const v1::Node* node : uploads) require_covered(*node);
    std::map<std::string, std::vector<bool>> read = samples_read();
    for (v1::Node* node : uploads) {
      std::vector<bool>& is_read = read[node->name()];
      is_read.resize(node->upload().samples_size(), true);
      read_samples(*node, is_read);
    }
    return {files_.paths(), files_.meters_per_unit(), files_.placements()};
  }

 private:
  void read_still(v1::Node& node) {
    if (node.has_upload()) return load_arrays(node.upload().value(), rig_.blobs);
    paths_[node.name()] = node.file().path();
    v1::Upload& upload = *node.mutable_upload() = files_.upload_without_values(node.name());
    if (!upload.samples().empty()) return;
    files_.read(node.name(), {0}, [&](int /*sample*/, const Value& value) {
      *upload.mutable_value() = wire::encode(value, rig_.blobs);
    });
  }

  void require_covered(const v1::Node& node) const {
    const double rate =
        files_.frames_per_second().value_or(parameters::Rig::kFramesPerSecond.default_value);
    const auto covered = wire::covered_frames(node.upload(), rig_.blobs, rate);
    if (!covered) return;
    const auto path = paths_.find(node.name());
    const bool is_clip = path != paths_.end() && node.upload().has_value();
    wire::require_covered(
        formats::printable(path != paths_.end() ? path->second : needs_.job_file.string()),
        *covered, needs_.frames,
        wire::hold_or_loop(node.name()) + (is_clip ? " Its `start_frame` moves the clip." : ""));
  }

  std::map<std::string, std::vector<bool>> samples_read() {
    if (needs_.frames.empty()) return {};
    wire::Timeline::settle_rest_frames(rig_.message);
    return wire::Timeline(rig_.message, nodes_of_outputs(rig_.message, needs_.outputs), rig_.blobs)
        .samples_read(needs_.frames);
  }

  void read_samples(v1::Node& node, const std::vector<bool>& is_read) {
    auto& samples = *node.mutable_upload()->mutable_samples();
    const bool is_file = paths_.contains(node.name());
    std::vector<int> wanted;
    for (int index = 0; index < samples.size(); ++index) {
      wire::Blobs dropped;
      if (!is_read[index]) {
        samples[index].clear_value();
      } else if (is_file) {
        wanted.push_back(index);
      } else {
        load_arrays(samples[index].value(), needs_.keeps_samples ? rig_.blobs : dropped);
      }
    }
    if (wanted.empty()) return;
    files_.read(node.name(), wanted, [&](int index, const Value& value) {
      wire::Blobs dropped;
      *samples[index].mutable_value() =
          wire::encode(value, needs_.keeps_samples ? rig_.blobs : dropped);
    });
  }

  void load_arrays(const v1::Value& value, wire::Blobs& blobs) const {
    if (!needs_.job_file.empty()) read_arrays(value, needs_.job_file, blobs);
  }

  client::Rig& rig_;
  const Needs& needs_;
  std::set<std::string> needed_;
  JobFiles files_;
  std::map<std::string, std::string> paths_;  // Of the nodes that were files.
};

}  // namespace

Inputs upload_needed(client::Rig& rig, const Needs& needs, formats::Warnings& warnings) {
  wire::connect_setup_meshes(rig.message);
  std::set<std::string> needed = needed_nodes(rig.message, needs.outputs);
  for (const v1::Node& node : rig.message.nodes()) {
    if (needs.outputs.empty()) needed.insert(node.name());
  }
  play_moving_files(rig, needed, needs.frames);
  Inputs inputs = Uploader(rig, needs, std::move(needed), warnings).run();
  inform_anatomies(rig, inputs);
  return inputs;
}

}  // namespace sinew::job
