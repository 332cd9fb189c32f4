#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/cli/commands/run.h"
#include "client/cli/commands/submitter.h"
#include "client/cli/commands/trial.h"
#include "client/cli/commands/wig_inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/remedies.h"
#include "client/cli/session.h"
#include "client/cli/shot.h"
#include "client/job/frames.h"
#include "client/job/job_files.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

constexpr std::size_t kUsualFramesPerTask = 10;

template <class Item>
std::vector<std::vector<Item>> in_chunks(const std::vector<Item>& items, std::size_t size) {
  std::vector<std::vector<Item>> chunks((items.size() - 1) / size + 1);
  for (std::size_t k = 0; k < items.size(); ++k) chunks[k / size].push_back(items[k]);
  return chunks;
}

void require_outputs(const v1::Job& job, const RunArguments& run, const SolveArguments& solve) {
  for (const std::string& output : outputs_to_solve(job, run, solve)) {
    if (std::ranges::count(job.rig().outputs(), output, &v1::Output::name) > 0) continue;
    throw InputError(fmt::format("{}: it has no output {:?}. `sinew check` lists those it has.",
                                 formats::printable(run.job), output));
  }
}

class JobSubmission {
 public:
  JobSubmission(const SubmitArguments& submit, const RunArguments& run, const SolveArguments& solve)
      : run_(run),
        solve_(solve),
        submitter_(submit, solve),
        guard_(solve),
        job_(job_to_run(run, solve)) {
    require_outputs(job_, run, solve);
    std::vector<double> frames = frames_to_run(job_, run);
    const std::vector<v1::Node*> skins = dynamic_skins(*job_.mutable_rig());
    const std::set<std::string> needed =
        job::needed_nodes(job_.rig(), outputs_to_solve(job_, run, solve));
    is_dynamic_ = std::ranges::any_of(
        skins, [&](const v1::Node* skin) { return needed.contains(skin->name()); });
    if (is_dynamic_) std::ranges::sort(frames);
    const bool is_one_task = is_dynamic_ && (skins.size() > 1 || run.saves_checkpoints);
    chunks_ =
        in_chunks(frames, is_one_task ? frames.size()
                                      : submitter_.chunk_size(frames.size(), kUsualFramesPerTask));
  }

  void run() {
    const Shot shot(job_, run_, solve_, /*keeps_samples=*/false);
    const FrameWriter writer(shot.files());
    if (writer.gathers_frames() && chunks_.size() > 1) {
      throw UsageError(
          fmt::format("-o needs #### in it, or {} tasks would write one file.", chunks_.size()));
    }
    print_warnings(shot.warnings());
    shot.protect_inputs(guard_);
    submitter_.expect_inputs(shot.input_paths());
    FrameStore::Options options = shot.store_options(SINEW_VERSION);
    options.resumes = true;
    const FrameStore claimed(guard_, writer, options);
    submitter_.require_storage(writer.paths());
    const std::filesystem::path folder = submitter_.name_shot(
        hash_of_texts({shot.hash(writer.frames()), std::filesystem::absolute(run_.pattern),
                       fmt::to_string(chunks_.size())}));

    const std::string checkpoints = folder / "checkpoints/skin.####.######.checkpoint";
    const bool uses_checkpoints = is_dynamic_ && chunks_.size() > 1;
    if (uses_checkpoints) add_checkpoint_stage(checkpoints);
    add_frame_stage(shot, uses_checkpoints ? checkpoints : "");
    try_job(job_, run_, solve_);
    submitter_.submit(guard_);
  }

 private:
  farm::Stage& add_stage(const std::string& name, std::set<std::string> left_out) {
    left_out.insert({"--frames", "--colon", "--resume"});
    return submitter_.add_stage(name, {"run", submitter_.on_workers(run_.job), "--resume"},
                                left_out);
  }

  void add_checkpoint_stage(const std::string& pattern) {
    std::vector<double> starts(chunks_.size());
    std::ranges::transform(chunks_, starts.begin(),
                           [](const auto& chunk) { return chunk.front(); });
    RunArguments own = run_;
    own.outputs.clear();
    own.frames = job::format_frames(starts);
    own.pattern = pattern;
    own.saves_checkpoints = true;
    const v1::Job job = job_to_run(own, {});
    const Shot shot(job, own, {}, /*keeps_samples=*/false);
    submitter_.require_storage({pattern});
    add_stage("checkpoints", {"-o", "--output", "--preview-attribute"}).tasks = {
        {"--save-checkpoints", "--frames", own.frames, "--submitted", shot.hash(starts), "-o",
         submitter_.on_workers(pattern)}};
  }

  /// `checkpoints` is empty if the tasks need none.
  void add_frame_stage(const Shot& shot, const std::string& checkpoints) {
    farm::Stage& stage = add_stage("frames", {checkpoints.empty() ? "" : "--checkpoint"});
    stage.tasks.reserve(chunks_.size());
    for (const std::vector<double>& chunk : chunks_) {
      farm::Words& task = stage.tasks.emplace_back(
          farm::Words{"--frames", job::format_frames(chunk), "--submitted", shot.hash(chunk)});
      if (checkpoints.empty()) continue;
      task.insert(task.end(), {"--checkpoint",
                               submitter_.on_workers(job::frame_path(checkpoints, chunk.front()))});
    }
    const std::vector<SolveArguments> summaries = submitter_.add_summaries(stage);
    for (std::size_t k = 0; k < chunks_.size(); ++k) {
      const SolveArguments own = for_chunk(summaries[k], chunks_[k].front());
      guard_.claim_summaries(own);
      submitter_.require_storage({own.report, own.preview});
    }
  }

  const RunArguments& run_;
  const SolveArguments& solve_;
  Submitter submitter_;
  Guard guard_;
  v1::Job job_;
  bool is_dynamic_ = false;
  std::vector<std::vector<double>> chunks_;
};

}  // namespace

ExitCode submit_job(const SubmitArguments& submit, const RunArguments& run,
                    const SolveArguments& solve) {
  if (!run.stitch.empty())
    throw UsageError("--stitch needs all frames. Use it afterwards, in `sinew run --resume`.");
  JobSubmission(submit, run, solve).run();
  return ExitCode::kDone;
}

ExitCode submit_wigs(const SubmitArguments& submit, const WigArguments& wig,
                     const SolveArguments& solve) {
  Submitter submitter(submit, solve);
  Guard guard(solve);
  submitter.require_storage(claim_refits(guard, wig, solve));
  submitter.expect_inputs(input_paths(wig));
  client::Rig source = source_files(wig);
  formats::Warnings warnings;
  note_inputs(job::upload_files(source, {}, warnings));

  std::vector<std::string> hashes = {std::filesystem::absolute(wig.output)};
  farm::Stage& stage = submitter.add_stage("targets", {"wig", "refit"}, {"--target"});
  for (const auto& chunk : in_chunks(wig.targets, submitter.chunk_size(wig.targets.size(), 1))) {
    farm::Words& task = stage.tasks.emplace_back();
    for (const std::string& target : chunk) {
      client::Rig rig = source;
      add_target_files(rig, wig, target);
      job::upload_files(rig, {}, warnings);
      hashes.push_back(hash_of_refit(rig));
      task.insert(task.end(),
                  {"--target", submitter.on_workers(target), "--submitted", hashes.back()});
    }
  }
  for (const SolveArguments& own : submitter.add_summaries(stage)) {
    guard.claim_summaries(own);
    submitter.require_storage({own.report, own.preview});
  }
  print_warnings(warnings);
  require_sound_source(Session({.threads = solve.threads}).client(), source, layer_names(wig.hair));
  submitter.name_shot(hash_of_texts(hashes));
  submitter.submit(guard);
  return ExitCode::kDone;
}

}  // namespace sinew::cli
