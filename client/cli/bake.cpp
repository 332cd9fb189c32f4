#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <mutex>

#include "client/cli/commands/run.h"
#include "client/cli/output/console.h"
#include "client/cli/output/preview.h"
#include "client/cli/output/remedies.h"
#include "client/cli/output/reports.h"
#include "client/cli/output/results.h"
#include "client/cli/output/wearers.h"
#include "client/cli/session.h"
#include "client/cli/shot.h"
#include "client/job/frames.h"
#include "client/job/spaces.h"

namespace sinew::cli {
namespace {

class JobBake {
 public:
  JobBake(const v1::Job& job, const RunArguments& run, const SolveArguments& solve)
      : run_(run),
        solve_(solve),
        up_(job::parse_axis(job.up())),
        shot_(job, run, solve),
        warnings_(shot_.warnings()),
        writer_(shot_.files()),
        guard_(solve),
        session_(solve),
        store_(open_store()),
        shown_(shot_.rig()),
        kept_(store_.kept_frames()) {
    // Other frames than the job's own may be joining a shot, whose file has no skeleton.
    if (writer_.gathers_frames() && writer_.frames() != frames_to_run(job, {})) return;
    add_wearers(writer_.origins(), run.pattern, session_.client(), shot_.rig(), shot_.inputs());
  }

  ExitCode run() {
    if (!kept_.empty())
      print_result(fmt::format("kept {} of {} frames", kept_.size(), writer_.frames().size()));
    bake_the_rest();
    report_kept();
    std::ranges::for_each(store_.finish(writer_.finish(warnings_), warnings_), print_written);

    std::vector<formats::OutputFile> summaries;
    if (!solve_.preview.empty()) summaries.push_back(picture());
    print_warnings(warnings_);
    if (!solve_.report.empty()) summaries.push_back({solve_.report, results_.report_json()});
    guard_.write(std::move(summaries));
    return results_.exit_code();
  }

 private:
  /// Refuses a run that may not be written, before anything is solved.
  FrameStore open_store() {
    if (!run_.submitted.empty())
      require_as_submitted(run_.submitted, shot_.hash(writer_.frames()), run_.job);
    shot_.protect_inputs(guard_);
    guard_.claim_summaries(solve_);
    if (!writer_.is_still()) version_ = session_.client().capabilities().version();
    return {guard_, writer_, shot_.store_options(version_)};
  }

  void bake_the_rest() {
    client::BakeOptions bake{.outputs = shot_.solved()};
    std::ranges::copy_if(writer_.frames(), std::back_inserter(bake.frames),
                         [&](double time) { return !kept_.contains(time); });
    if (bake.frames.empty()) return;
    const double share =
        static_cast<double>(bake.frames.size()) / static_cast<double>(writer_.frames().size());
    bake.on_progress = [&](double fraction, const std::string& node) {
      const std::scoped_lock lock(console_);
      progress_.show(1 - share + share * fraction, node);
    };
    bake.on_waiting = [&](const std::string& cause) {
      const std::scoped_lock lock(console_);
      print_waiting(cause);
    };
    session_.client().bake(shot_.rig(), bake, [&](client::Frame frame) { take(std::move(frame)); });
    await_storing();
  }

  void take(client::Frame frame) {
    if (!has_encoded_ && frame.time == writer_.frames().front() && !solve_.preview.empty())
      arrange(frame);
    for (auto& output : frame.outputs) {
      if (up_) job::declare_up(output.second, *up_);
    }
    // The frames that start from a checkpoint answer for their own quality.
    if (run_.saves_checkpoints) frame.figures.clear();
    note_version(frame);
    formats::Warnings losses;
    std::vector<formats::OutputFile> files =
        writer_.add(frame.time, std::exchange(frame.outputs, {}), losses);
    await_storing();
    // What a format loses in one frame it loses in all, so it is told once.
    if (!std::exchange(has_encoded_, true))
      warnings_.insert(warnings_.end(), losses.begin(), losses.end());
    // The disk works on this frame while the next is received and encoded.
    storing_ = std::async(std::launch::async, &JobBake::store_and_report, this,
                          worded_summary(frame), std::move(files));
  }

  /// A resumed run will go by the server's capabilities, so a frame is recorded under those. They
  /// are asked for again when a replica of another version takes over.
  void note_version(client::Frame& frame) {
    if (!writer_.is_still() && frame.version != version_ && frame.version != solver_version_)
      version_ = session_.client().capabilities().version();
    solver_version_ = std::exchange(frame.version, version_);
  }

  void await_storing() {
    if (storing_.valid()) storing_.get();
  }

  void store_and_report(client::Frame frame, std::vector<formats::OutputFile> files) {
    const Guard::Paths written = store_.add(frame, std::move(files));
    const std::scoped_lock lock(console_);
    progress_.clear();
    report_kept();
    std::ranges::for_each(written, print_written);
    report(std::move(frame));
  }

  /// Up to the next frame that is baked, so that the report's order is that of a whole run.
  void report_kept() {
    const std::vector<double>& times = writer_.frames();
    while (reported_ < times.size() && kept_.contains(times[reported_]))
      report(kept_.at(times[reported_]));
  }

  void report(client::Frame frame) {
    frame.warnings.insert(frame.warnings.begin(), warnings_.begin(), warnings_.end());
    warnings_.clear();
    results_.add(fmt::format("frame {}", frame.time), frame, writer_.paths_of(frame.time));
    ++reported_;
  }

  void arrange(const client::Frame& first) {
    const std::string& output = shot_.wanted().front();
    arrange_preview(shown_, output, first.outputs.at(output), solve_.preview_attribute);
  }

  formats::OutputFile picture() {
    const double time = writer_.frames().front();
    const auto solve = [&](const client::Rig& rig, const std::string& output) {
      return session_.client().solve(
          rig, {.frames = {time}, .outputs = {output}, .on_waiting = print_waiting});
    };
    if (kept_.contains(time)) arrange(solve(shot_.rig(), shot_.wanted().front()));
    return encode(solve(shown_, "preview").outputs.at("preview"), solve_.preview, warnings_);
  }

  const RunArguments& run_;
  const SolveArguments& solve_;
  std::optional<Vec3> up_;
  Shot shot_;
  formats::Warnings warnings_;  // Not yet told.
  FrameWriter writer_;
  Guard guard_;

  Session session_;
  std::string version_;         // In the server's capabilities.
  std::string solver_version_;  // In the last frame.
  FrameStore store_;            // After all that opening it uses.
  Progress progress_;
  client::Rig shown_;
  std::map<double, client::Frame> kept_;
  Results results_;
  std::size_t reported_ = 0;
  bool has_encoded_ = false;
  std::mutex console_;
  std::future<void> storing_;  // Last, so that it ends before what it uses does.
};

}  // namespace

ExitCode bake_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve) {
  require_sound_names(run, solve);
  if (is_still(run)) return JobBake(job, run, solve).run();
  const SolveArguments named = for_chunk(solve, frames_to_run(job, run).front());
  withdraw_report(named.report);
  return JobBake(job, run, named).run();
}

}  // namespace sinew::cli
