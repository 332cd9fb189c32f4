#include "client/cli/run.h"

#include <fmt/format.h>

#include "client/cli/console.h"
#include "client/cli/frame_writer.h"
#include "client/cli/preview.h"
#include "client/cli/results.h"
#include "client/cli/session.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

void resume_from(const std::string& checkpoint, v1::Rig& message) {
  std::vector<v1::Skin*> skins;
  for (v1::Node& node : *message.mutable_nodes()) {
    if (node.skin().solver() == v1::Skin::SOLVER_DYNAMIC) skins.push_back(node.mutable_skin());
  }
  if (skins.size() != 1) {
    throw UsageError(
        fmt::format("--checkpoint needs a job with one dynamic skin, and this has {}. Set a skin's "
                    "solver, or connect each checkpoint in the job.",
                    skins.size()));
  }
  v1::Node& file = *message.add_nodes();
  file.set_name("--checkpoint");
  file.mutable_file()->set_path(checkpoint);
  *skins[0]->mutable_dynamics()->mutable_checkpoint() = client::input(file.name());
}

v1::Job read_with_settings(const RunArguments& run) {
  v1::Job job = job::read_job(run.job);
  for (const std::string& setting : run.settings) {
    try {
      job::set_parameter(*job.mutable_rig(), setting);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--set {}: {}", formats::printable(setting), error.what()));
    }
  }
  if (!run.checkpoint.empty()) resume_from(run.checkpoint, *job.mutable_rig());
  if (job.rig().outputs().empty()) {
    throw InputError(
        fmt::format("{}: its rig has no outputs. Add one.", formats::printable(run.job)));
  }
  return job;
}

void require_sound_names(const RunArguments& run, const SolveArguments& solve) {
  std::vector<std::string> extensions = formats::writable_extensions();
  extensions.insert(extensions.end(), {".png", ".vdb", ".checkpoint"});
  require_extension("-o", run.pattern, extensions);
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  if (!run.frames.empty()) std::ignore = parse_frames_option(run.frames);
}

}  // namespace

ExitCode bake_job(const v1::Job& job, const RunArguments& run, const SolveArguments& solve) {
  require_sound_names(run, solve);
  const std::string& range = run.frames.empty() ? job.frames() : run.frames;
  const std::vector<double> frames = job::parse_frames(range.empty() ? "1" : range);
  const std::vector<std::string> wanted =
      run.outputs.empty() ? std::vector{job.rig().outputs(0).name()} : run.outputs;

  client::BakeOptions bake{.outputs = wanted};
  bake.outputs.insert(bake.outputs.end(), job.checks().begin(), job.checks().end());
  if (!solve.report.empty())
    bake.outputs.insert(bake.outputs.end(), job.report_checks().begin(), job.report_checks().end());
  std::vector<std::string> needed = bake.outputs;
  if (!solve.preview.empty()) needed.emplace_back("preview");
  client::Rig rig{job.rig()};
  formats::Warnings warnings;
  job::Inputs inputs = job::upload_files(rig, needed, warnings, job.units());
  inputs.paths.emplace_back(run.job);
  Labels labels{.meters_per_unit = inputs.meters_per_unit};
  if (job.rig().has_frames_per_second()) labels.frames_per_second = job.rig().frames_per_second();
  FrameWriter writer({run.pattern, wanted, frames, run.stitch, labels});
  bake.frames = writer.frames();
  std::vector<std::filesystem::path> outputs = writer.paths();
  outputs.insert(outputs.end(), {solve.preview, solve.report});
  require_distinct(outputs, inputs.paths);

  const Session session(solve);
  Progress progress(solve.progress);
  bake.on_progress = [&](double fraction, const std::string& node) {
    progress.show(fraction, node);
  };
  Results results;
  client::Rig shown = rig;
  session.client().bake(rig, bake, [&](client::Frame frame) {
    progress.clear();
    const bool is_first = frame.time == bake.frames.front();
    if (is_first && !solve.preview.empty())
      arrange_preview(shown, wanted.front(), frame.outputs.at(wanted.front()),
                      solve.preview_attribute);
    const auto files = writer.add(frame.time, std::move(frame.outputs), warnings);
    // What a format loses in the first frame it loses in all, so it is told once.
    if (is_first) frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    warnings.clear();
    write(files);
    results.add(fmt::format("frame {}", frame.time), frame, files);
  });

  std::vector<formats::OutputFile> summaries = writer.finish(warnings);
  print_warnings(warnings);
  if (!solve.preview.empty()) {
    const client::Frame frame = session.client().solve(shown, {{bake.frames.front()}, {"preview"}});
    summaries.push_back(encode(frame.outputs.at("preview"), solve.preview, warnings));
  }
  if (!solve.report.empty()) summaries.push_back({solve.report, results.report_json()});
  write(summaries);
  return results.exit_code();
}

ExitCode run_job(const RunArguments& run, const SolveArguments& solve) {
  require_sound_names(run, solve);
  return bake_job(read_with_settings(run), run, solve);
}

}  // namespace sinew::cli
