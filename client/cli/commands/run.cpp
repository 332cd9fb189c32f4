#include "client/cli/commands/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/reports.h"
#include "client/formats/files.h"
#include "client/formats/formats.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "client/job/job_files.h"
#include "core/geometry/errors.h"
#include "wire/setups.h"

namespace sinew::cli {
namespace {

v1::Node& only_dynamic_skin(v1::Rig& rig) {
  const std::vector<v1::Node*> skins = dynamic_skins(rig);
  if (skins.size() == 1) return *skins[0];
  throw UsageError(
      fmt::format("A checkpoint needs a job with one dynamic skin, and this has {}. Set a skin's "
                  "solver, or connect each checkpoint in the job.",
                  skins.size()));
}

void start_from_checkpoint(const std::string& checkpoint, v1::Rig& rig) {
  *only_dynamic_skin(rig).mutable_skin()->mutable_dynamics()->mutable_checkpoint() =
      client::input(kCheckpointName);
  v1::Node& file = *rig.add_nodes();
  file.set_name(kCheckpointName);
  file.mutable_file()->set_path(checkpoint);
}

void output_only_checkpoints(v1::Job& job) {
  v1::Rig& rig = *job.mutable_rig();
  job.clear_checks();
  job.clear_default_outputs();
  job.clear_report_checks();
  rig.clear_outputs();
  v1::Output& output = *rig.add_outputs();
  output.set_name("checkpoint");
  *output.mutable_from() = client::input(only_dynamic_skin(rig).name(), "checkpoint");
}

std::vector<double> frames_option(const RunArguments& run) {
  std::string range = run.frames;
  if (run.colon == "step") std::ranges::replace(range, ':', 'x');
  return parse_frames_option(range);
}

/// Whether it measures an output whose node is not among the `needed`.
bool checks_another_output(const v1::Job& job, const std::string& check,
                           const std::set<std::string>& needed) {
  std::set<std::string> measured = job::needed_nodes(job.rig(), {check});
  for (const std::string& own : job::nodes_of_outputs(job.rig(), {check})) measured.erase(own);
  return std::ranges::any_of(job.rig().outputs(), [&](const v1::Output& output) {
    return measured.contains(output.from().node()) && !needed.contains(output.from().node());
  });
}

void warn_of_idle_settings(const v1::Job& job, const RunArguments& run,
                           const SolveArguments& solve) {
  std::vector<std::string> outputs = outputs_to_solve(job, run, solve);
  if (!solve.preview.empty()) outputs.emplace_back("preview");
  const std::set<std::string> needed = job::needed_nodes(job.rig(), outputs);
  for (const std::string& setting : run.settings) {
    const auto is_owner = [&](const std::string& node) { return setting.starts_with(node + '.'); };
    if (run.saves_checkpoints || std::ranges::any_of(needed, is_owner)) continue;
    print_warning(fmt::format("--set {}: the outputs of this run do not depend on that node.",
                              formats::printable(setting)));
  }
}

}  // namespace

std::vector<v1::Node*> dynamic_skins(v1::Rig& rig) {
  std::vector<v1::Node*> skins;
  for (v1::Node& node : *rig.mutable_nodes()) {
    if (node.skin().solver() == v1::Skin::SOLVER_DYNAMIC) skins.push_back(&node);
  }
  return skins;
}

void require_sound_names(const RunArguments& run, const SolveArguments& solve) {
  std::vector<std::string> extensions = formats::writable_extensions();
  extensions.insert(extensions.end(), {".png", ".vdb", ".checkpoint"});
  require_extension(run.pattern, extensions);
  for (const char* mark : {"{layer}", "{target}"}) {
    if (run.job.empty() || run.pattern.find(mark) == std::string::npos) continue;
    throw UsageError(fmt::format("-o: a job has no {}. Its outputs go by {{output}}.", mark));
  }
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  if (!run.frames.empty()) std::ignore = frames_option(run);
}

v1::Job job_to_run(const RunArguments& run, const SolveArguments& solve) {
  require_sound_names(run, solve);
  v1::Job job = job::read_job(run.job);
  for (const std::string& setting : run.settings) {
    try {
      job::set_parameter(*job.mutable_rig(), setting);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--set {}: {}", formats::printable(setting), error.what()));
    }
  }
  wire::connect_setup_meshes(*job.mutable_rig());
  if (!run.checkpoint.empty()) start_from_checkpoint(run.checkpoint, *job.mutable_rig());
  if (run.saves_checkpoints) output_only_checkpoints(job);
  if (job.rig().outputs().empty()) {
    throw InputError(
        fmt::format("{}: its rig has no outputs. Add one.", formats::printable(run.job)));
  }
  return job;
}

std::vector<double> frames_to_run(const v1::Job& job, const RunArguments& run) {
  if (!run.frames.empty()) return frames_option(run);
  return job::parse_frames(job.frames().empty() ? "1" : job.frames());
}

std::vector<std::string> outputs_to_write(const v1::Job& job, const RunArguments& run) {
  if (!run.outputs.empty()) return run.outputs;
  if (job.default_outputs().empty()) return {job.rig().outputs(0).name()};
  return {job.default_outputs().begin(), job.default_outputs().end()};
}

std::vector<std::string> outputs_to_solve(const v1::Job& job, const RunArguments& run,
                                          const SolveArguments& solve) {
  std::vector<std::string> outputs = outputs_to_write(job, run);
  outputs.insert(outputs.end(), job.checks().begin(), job.checks().end());
  const std::set<std::string> needed = job::needed_nodes(job.rig(), outputs);
  for (const std::string& check : job.report_checks()) {
    if (!solve.report.empty() || !checks_another_output(job, check, needed))
      outputs.push_back(check);
  }
  return outputs;
}

SolveArguments for_chunk(SolveArguments solve, double first_frame) {
  solve.preview = job::frame_path(solve.preview, first_frame);
  solve.report = job::frame_path(solve.report, first_frame);
  return solve;
}

ExitCode run_job(const RunArguments& run, const SolveArguments& solve) {
  if (!run.frames.empty()) withdraw_report(for_chunk(solve, frames_option(run).front()).report);
  const v1::Job job = job_to_run(run, solve);
  warn_of_idle_settings(job, run, solve);
  return bake_job(job, run, solve);
}

}  // namespace sinew::cli
