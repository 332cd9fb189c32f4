#include "client/cli/output/frame_writer.h"

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/output/names.h"
#include "client/formats/usd.h"
#include "client/job/frames.h"

namespace sinew::cli {

FrameWriter::FrameWriter(Options options)
    : options_(std::move(options)),
      is_scene_(formats::format_of(options_.pattern).open_scene != nullptr),
      gathers_frames_(is_scene_ && (options_.is_still || !job::has_frame_mark(options_.pattern))) {
  if (gathers_frames_) std::ranges::sort(options_.frames);
  if (options_.stitch.empty()) return;
  require_extension("--stitch", options_.stitch, {".usd", ".usda", ".usdc"});
  if (!formats::is_usd(options_.pattern) || paths_of(1).size() != 1)
    throw UsageError("--stitch needs one USD file for each frame, such as skin.####.usdc.");
}

std::string FrameWriter::path_of(const std::string& output, double time) const {
  return fill_in(options_.is_still ? options_.pattern : job::frame_path(options_.pattern, time),
                 {{"{output}", output}});
}

std::vector<std::filesystem::path> FrameWriter::names_at(double time) const {
  std::vector<std::filesystem::path> names;
  for (const std::string& output : options_.outputs) {
    if (names.empty() || !is_scene_ || names.back() != path_of(output, time))
      names.emplace_back(path_of(output, time));
  }
  return names;
}

std::vector<std::filesystem::path> FrameWriter::paths_of(double time) const {
  return gathers_frames_ ? std::vector<std::filesystem::path>{} : names_at(time);
}

std::vector<std::filesystem::path> FrameWriter::paths() const {
  if (gathers_frames_) return names_at(1);
  std::vector<std::filesystem::path> all = {options_.stitch};
  for (const double time : options_.frames)
    std::ranges::move(names_at(time), std::back_inserter(all));
  return all;
}

std::vector<formats::OutputFile> FrameWriter::add(double time, std::map<std::string, Value> values,
                                                  formats::Warnings& warnings) {
  const Labels& labels = options_.labels;
  const formats::Stage stage{labels.frames_per_second, labels.meters_per_unit,
                             /*is_animated=*/!gathers_frames_ || options_.frames.size() > 1};
  std::vector<formats::OutputFile> files;
  for (const std::string& output : options_.outputs) {
    const std::string path = path_of(output, time);
    const formats::Origin* origin = options_.origins[output].get();
    Value& value = values.at(output);
    if (is_scene_) {
      add_value(scenes_.try_emplace(path, path, stage).first->second, time, output,
                std::move(value), labels, origin);
    } else {
      files.push_back(encode(std::move(value), path, warnings, labels, origin, time));
    }
  }
  if (is_scene_ && !gathers_frames_) return finish(warnings);
  return files;
}

std::vector<formats::OutputFile> FrameWriter::finish(formats::Warnings& warnings) {
  std::vector<formats::OutputFile> files;
  files.reserve(scenes_.size());
  for (auto& [path, scene] : scenes_) files.push_back(scene.finish(warnings));
  scenes_.clear();
  return files;
}

}  // namespace sinew::cli
