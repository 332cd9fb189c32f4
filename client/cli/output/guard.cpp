#include "client/cli/output/guard.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "client/cli/output/outputs.h"
#include "client/cli/output/records.h"
#include "client/formats/dependencies.h"
#include "client/formats/drafts.h"
#include "client/formats/usd.h"
#include "client/job/animation.h"
#include "client/job/frames.h"

namespace sinew::cli {
namespace {

std::optional<std::pair<dev_t, ino_t>> identity_of(const std::filesystem::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return std::nullopt;
  return std::pair(file.st_dev, file.st_ino);
}

std::filesystem::path place_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return weakly_canonical(absolute(formats::link_target(path), ignored), ignored);
}

bool has_contents(const std::filesystem::path& path) {
  std::error_code error;
  return is_regular_file(path, error) && !is_empty(path, error);
}

/// Even one that is half edited, and does not parse.
bool is_job(const std::filesystem::path& path) {
  if (!has_contents(path) || formats::extension_of(path) != ".json") return false;
  const std::string text = formats::read_file(path);
  return text.find("\"format_version\"") != std::string::npos ||
         text.find("\"formatVersion\"") != std::string::npos;
}

/// Frames that were only converted are still in the file that they came from.
bool holds_solved_frames(const Record& record) {
  return record.frames.size() > 1 && record.frames.begin()->second.recipe != kUnknownRecipe;
}

[[noreturn]] void refuse_output(const std::filesystem::path& path, std::string_view cause) {
  throw UsageError(fmt::format("{} {}", formats::printable(path.string()), cause));
}

}  // namespace

Guard::Guard(const SolveArguments& solve) {
  protect({solve.server.tls_authority, solve.server.tls_certificate, solve.server.tls_key});
}

void Guard::protect(const Paths& inputs) {
  unopened_.insert(unopened_.end(), inputs.begin(), inputs.end());
}

void Guard::protect(const v1::Rig& rig) {
  for (const v1::Node& node : rig.nodes()) {
    const v1::File& file = node.file();
    if (!file.animation().empty()) unopened_.emplace_back(job::animation_path(file));
    if (!file.frames().empty() && job::has_frame_mark(file.path())) {
      sequences_.push_back(file);
    } else if (node.has_file()) {
      unopened_.emplace_back(file.path());
    }
  }
}

void Guard::identify_inputs(bool with_materials) {
  Paths named;
  // A long sequence would be slow to open, so its first frame speaks for those that are not read.
  for (const v1::File& file : std::exchange(sequences_, {})) {
    const std::vector<double> times = job::parse_frames(file.frames());
    for (const double time : times) named.emplace_back(job::frame_path(file.path(), time));
    unopened_.emplace_back(job::frame_path(file.path(), times.front()));
  }
  std::set<std::filesystem::path> to_open;
  for (const auto& path : std::exchange(unopened_, {})) {
    named.push_back(path);
    if (formats::is_usd(path)) {
      to_open.insert(path);
    } else {
      unopened_for_materials_.push_back(path);
    }
  }
  if (with_materials) {
    for (const auto& path : std::exchange(unopened_for_materials_, {})) to_open.insert(path);
  }
  std::ranges::move(formats::dependencies_of({to_open.begin(), to_open.end()}),
                    std::back_inserter(named));
  for (const auto& path : named) {
    if (const auto identity = identity_of(path)) inputs_.insert(*identity);
  }
}

bool Guard::is_input(const std::filesystem::path& output) {
  const std::optional<Identity> own = identity_of(output);
  if (!own) return false;
  // Only USD names other geometry, and the other formats are read whole to find what they name.
  const std::vector<std::string> geometry = formats::writable_extensions();
  identify_inputs(
      std::ranges::count(geometry, formats::extension_of(formats::link_target(output))) == 0);
  const std::optional<Identity> folder = identity_of(place_of(output).parent_path());
  return inputs_.contains(*own) || (folder && inputs_.contains(*folder));
}

void Guard::claim_frames(const Paths& outputs) {
  for (const auto& output : outputs) {
    if (output.empty()) continue;
    claimed_names_.insert(output);
    if (std::error_code error; is_other(output, error)) continue;
    if (is_input(output))
      refuse_output(
          output, "would be written over an input, or a file that one names. Choose another name.");
    const std::filesystem::path place = place_of(output);
    if (place.empty() || claimed_places_.insert(place).second) continue;
    refuse_output(output,
                  "would be written over another output. Give each its own name: frames need #### "
                  "in it, subframes ####.##, and a job's outputs {output}.");
  }
}

void Guard::claim(const Paths& outputs) {
  claim_frames(outputs);
  for (const auto& output : outputs) {
    if (!has_contents(output) || !has_contents(record_path(output))) continue;
    const Examined old = examine(output);
    if (old.may_hold_edits())
      refuse_output(output,
                    "has been edited since Sinew wrote it. Choose another name, or delete it.");
    if (holds_solved_frames(old.record))
      refuse_output(output, "holds the frames of a shot. Choose another name, or delete it.");
  }
}

void Guard::claim_summaries(const SolveArguments& solve) {
  claim({solve.preview, solve.report});
  if (is_job(solve.report)) refuse_output(solve.report, "is a job. Give the report another name.");
}

void Guard::claim_setup(const std::vector<formats::OutputFile>& files) {
  for (const formats::OutputFile& file : files) {
    if (has_contents(file.path) && formats::read_file(file.path) != file.bytes)
      refuse_output(file.path,
                    "exists, and may hold edits. Choose another folder, or delete that one.");
    claim({file.path});
  }
}

void Guard::store(std::vector<formats::OutputFile> files,
                  std::vector<formats::OutputFile> records) {
  Paths unrecorded;
  for (const formats::OutputFile& file : files) {
    if (!claimed_names_.contains(file.path)) claim({file.path});
    if (records.empty()) unrecorded.push_back(file.path);
  }
  // Records go first, so that a frame that can be seen is known.
  std::ranges::move(files, std::back_inserter(records));
  formats::write_files(records);
  for (const auto& path : unrecorded) {
    std::error_code ignored;
    remove(record_path(path), ignored);
  }
}

void Guard::write(std::vector<formats::OutputFile> files) {
  const Paths paths = paths_of(files);
  store(std::move(files));
  std::ranges::for_each(paths, print_written);
}

}  // namespace sinew::cli
