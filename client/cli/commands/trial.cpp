#include "client/cli/commands/trial.h"

#include <algorithm>
#include <cmath>

#include "client/cli/commands/run.h"
#include "client/cli/output/console.h"
#include "client/cli/session.h"
#include "client/cli/shot.h"
#include "client/job/frames.h"
#include "client/job/job_files.h"
#include "core/geometry/errors.h"
#include "wire/kinds.h"
#include "wire/parameters.h"
#include "wire/ranges.h"

namespace sinew::cli {
namespace {

/// Beyond that, a trial would be a fair part of the farm's own work.
constexpr std::size_t kMostExtremeFrames = 15;

/// The frames in which coupled parameters are lowest and highest, with those of the most tracks
/// first. The run's first frame is left out. `frames` rise.
std::vector<double> extreme_frames(const std::vector<const v1::Node*>& nodes,
                                   const std::vector<double>& frames) {
  std::map<double, int> extremes;
  for (const v1::Node* node : nodes) {
    for (const v1::Track& track : node->tracks()) {
      if (!wire::find_definition(*node, track.parameter()).parameter.coupled()) continue;
      // The keys that bear on these frames are those among them, and the next on each side.
      std::vector<v1::Track::Key> keys;
      for (const v1::Track::Key& key : track.keys()) {
        if (key.time() <= frames.front()) keys.clear();
        keys.push_back(key);
        if (key.time() >= frames.back()) break;
      }
      if (keys.size() < 2) continue;
      const auto [lowest, highest] = std::ranges::minmax(keys, {}, &v1::Track::Key::value);
      for (const double time : {lowest.time(), highest.time()})
        ++extremes[*std::min(std::ranges::lower_bound(frames, time), frames.end() - 1)];
    }
  }
  extremes.erase(frames.front());
  std::vector<double> chosen;
  chosen.reserve(extremes.size());
  for (const auto& [frame, tracks] : extremes) chosen.push_back(frame);
  std::ranges::stable_sort(chosen, std::greater{}, [&](double frame) { return extremes[frame]; });
  chosen.resize(std::min(chosen.size(), kMostExtremeFrames));
  return chosen;
}

/// A simulation that starts in the frame meets the same limits, at the cost of its run-up alone.
v1::Job starting_at(v1::Job job, double frame) {
  for (v1::Node* skin : dynamic_skins(*job.mutable_rig())) {
    v1::Skin::Dynamics& dynamics = *skin->mutable_skin()->mutable_dynamics();
    if (dynamics.has_checkpoint() ||
        (dynamics.has_start_frame() && !(dynamics.start_frame() < frame)))
      continue;
    dynamics.set_start_frame(frame);
  }
  return job;
}

/// Returns false, with a warning, if this machine has too little memory.
bool try_frame(const Session& session, const v1::Job& job, RunArguments run,
               const SolveArguments& solve, double frame) {
  run.frames = job::format_frames({frame});
  const v1::Job shortened = starting_at(job, frame);
  const Shot shot(shortened, run, {.report = solve.report});
  client::Frame solved;
  try {
    solved = session.client().solve(shot.rig(), {{frame}, shot.solved()});
  } catch (const TooLittleMemory& error) {
    print_warning(
        std::string("The job is too large to try here, so see that the workers have room. ") +
        error.what());
    return false;
  }
  formats::Warnings ignored;
  std::ignore = FrameWriter(shot.files()).add(frame, std::move(solved.outputs), ignored);
  return true;
}

}  // namespace

void try_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve) {
  std::vector<double> frames = frames_to_run(job, run);
  std::ranges::sort(frames);
  const std::set<std::string> needed =
      job::needed_nodes(job.rig(), outputs_to_solve(job, run, solve));
  std::vector<const v1::Node*> nodes;
  for (const v1::Node& node : job.rig().nodes()) {
    if (needed.contains(node.name()) && wire::kind_of(node) != nullptr) nodes.push_back(&node);
  }

  // This also refuses unsound tracks, which what follows cannot take.
  const Session session({.threads = solve.threads});
  const bool fits = try_frame(session, job, run, solve, frames.front());
  for (const v1::Node* node : nodes) wire::require_numbers_in_range(*node, frames);
  if (!fits || !run.checkpoint.empty()) return;
  for (const double frame : extreme_frames(nodes, frames)) {
    if (!try_frame(session, job, run, solve, frame)) return;
  }
}

}  // namespace sinew::cli
