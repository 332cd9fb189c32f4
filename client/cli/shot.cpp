#include "client/cli/shot.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands/run.h"
#include "client/cli/output/remedies.h"
#include "client/job/job_files.h"
#include "client/job/origins.h"
#include "core/geometry/errors.h"
#include "wire/messages.h"

namespace sinew::cli {
namespace {

/// What decides these outputs, but for the samples of uploads. `--checkpoint` changes how a frame
/// is reached, and not what it is.
v1::Rig deciding_part(v1::Rig rig, const std::vector<std::string>& outputs) {
  for (v1::Node* skin : dynamic_skins(rig)) {
    // Made even where it was unset, since an empty message hashes differently from none.
    v1::Skin::Dynamics& dynamics = *skin->mutable_skin()->mutable_dynamics();
    if (dynamics.checkpoint().node() == kCheckpointName) dynamics.clear_checkpoint();
  }
  const std::set<std::string> needed = job::needed_nodes(rig, outputs);
  auto& nodes = *rig.mutable_nodes();
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(),
                             [&](const v1::Node& node) { return !needed.contains(node.name()); }),
              nodes.end());
  for (v1::Node& node : nodes) {
    if (node.has_upload()) node.mutable_upload()->clear_samples();
  }
  wire::clear_upload_names(rig);
  return rig;
}

std::vector<std::string> outputs_to_read(std::vector<std::string> solved,
                                         const SolveArguments& solve) {
  if (!solve.preview.empty()) solved.emplace_back("preview");
  return solved;
}

}  // namespace

Shot::Shot(const v1::Job& job, const RunArguments& run, const SolveArguments& solve,
           bool keeps_samples)
    : job_(job),
      run_(run),
      solved_(outputs_to_solve(job, run, solve)),
      rig_{job.rig()},
      inputs_(job::upload_needed(rig_,
                                 {outputs_to_read(solved_, solve), frames_to_run(job, run),
                                  job.units(), run.job, keeps_samples},
                                 warnings_)),
      files_{run.pattern,
             outputs_to_write(job, run),
             frames_to_run(job, run),
             run.stitch,
             Labels{.meters_per_unit = inputs_.meters_per_unit},
             is_still(run)},
      timeline_(rig_.message, job::nodes_of_outputs(rig_.message, solved_), rig_.blobs) {
  note_inputs(inputs_);
  if (keeps_samples) {
    for (const std::string& output : wanted())
      files_.origins[output] = job::origin_of(rig_.message, output, inputs_, warnings_);
  }
  if (rig_.message.has_frames_per_second())
    files_.labels.frames_per_second = rig_.message.frames_per_second();
  std::vector<std::string> all = {
      deciding_part(rig_.message, solved_).SerializeAsString(), job.up(),
      fmt::format("{} {}", inputs_.meters_per_unit.value_or(0), wanted().size())};
  all.insert(all.end(), solved_.begin(), solved_.end());
  setup_ = hash_of_texts(all);
}

Guard::Paths Shot::input_paths() const {
  Guard::Paths paths = inputs_.paths;
  if (!run_.job.empty()) paths.emplace_back(run_.job);
  return paths;
}

void Shot::protect_inputs(Guard& guard) const {
  guard.protect(job_.rig());
  guard.protect(input_paths());
  if (run_.job.empty()) return;
  guard.protect(Guard::Paths{std::filesystem::path(run_.job).parent_path() / "arrays"});
  // A setting may have put another file in the place of one that the job names.
  if (!run_.settings.empty()) guard.protect(job::read_job(run_.job).rig());
}

FrameStore::Options Shot::store_options(const std::string& version) const {
  const auto recipe = [this](double time, const std::string& solver) {
    return hash_of_texts({hash({&time, 1}), solver});
  };
  return {setup_, recipe, version, run_.resumes, has_other_frames(job_, run_)};
}

std::string Shot::hash(std::span<const double> frames) const {
  std::vector<double> times(frames.begin(), frames.end());
  std::ranges::sort(times);
  std::vector<std::string> all = {SINEW_VERSION, setup_};
  for (const double time : times)
    all.push_back(fmt::to_string(time) + timeline_.samples_hash(time));
  return hash_of_texts(all);
}

void require_as_submitted(const std::string& submitted, const std::string& hash,
                          const std::string& what) {
  if (submitted.empty() || submitted == hash) return;
  throw InputError(fmt::format(
      "{}: it has changed since it was submitted, or a file that it reads has, or this is another "
      "version of Sinew. Put it back as it was, or submit it again.",
      formats::printable(what)));
}

}  // namespace sinew::cli
