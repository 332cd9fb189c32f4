#include <fmt/format.h>

#include <algorithm>

#include "client/cli/console.h"
#include "client/cli/outputs.h"
#include "client/cli/results.h"
#include "client/cli/session.h"
#include "client/job/frames.h"
#include "client/job/job.h"
#include "core/geometry/errors.h"

namespace sinew::cli {
namespace {

v1::Job read_with_settings(const RunArguments& run) {
  v1::Job job = job::read_job(run.job);
  for (const std::string& setting : run.settings) {
    try {
      job::set_parameter(*job.mutable_rig(), setting);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--set {}: {}", formats::printable(setting), error.what()));
    }
  }
  if (job.rig().outputs().empty()) {
    throw InputError(
        fmt::format("{}: its rig has no outputs. Add one.", formats::printable(run.job)));
  }
  return job;
}

/// For a job with no picture of its own: the output alone, as hair or as a body.
void add_plain_preview(client::Rig& rig, const std::string& output, const Value& value) {
  const v1::Input from =
      std::ranges::find(rig.message.outputs(), output, &v1::Output::name)->from();
  std::string name = "preview";
  while (rig.has_node(name)) name += '_';
  v1::Picture::Panel& panel = *rig.node(name).mutable_picture()->add_panels();
  panel.set_caption(output);
  const auto* geometry = std::get_if<Geometry>(&value);
  *(geometry != nullptr && geometry->kind == Kind::kCurves ? panel.add_hair()
                                                           : panel.add_bodies()) = from;
  rig.add_output("preview", geometry != nullptr ? client::input(name) : from);
}

/// Where a job's own picture shows just its first output, the wanted one takes that place.
void show_in_preview(client::Rig& rig, const v1::Input& shown, const v1::Input& wanted) {
  for (v1::Node& node : *rig.message.mutable_nodes()) {
    if (!node.has_picture()) continue;
    for (v1::Picture::Panel& panel : *node.mutable_picture()->mutable_panels()) {
      if (panel.hair_size() == 1 && panel.hair(0).SerializeAsString() == shown.SerializeAsString())
        *panel.mutable_hair(0) = wanted;
    }
  }
}

}  // namespace

ExitCode run_job(const RunArguments& run, const SolveArguments& solve) {
  std::vector<std::string> extensions = formats::writable_extensions();
  extensions.emplace_back(".png");
  require_extension("-o", run.pattern, extensions);
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  client::BakeOptions bake;
  if (!run.frames.empty()) bake.frames = parse_frames_option(run.frames);
  const v1::Job job = read_with_settings(run);
  if (run.frames.empty())
    bake.frames = job::parse_frames(job.frames().empty() ? "1" : job.frames());
  const std::vector<std::string> wanted =
      run.outputs.empty() ? std::vector{job.rig().outputs(0).name()} : run.outputs;
  const auto path_of = [&](const std::string& output, double time) {
    return fill_in(job::frame_path(run.pattern, time), {{"{output}", output}});
  };

  bake.outputs = wanted;
  bake.outputs.insert(bake.outputs.end(), job.checks().begin(), job.checks().end());
  std::vector<std::string> needed = bake.outputs;
  if (!solve.preview.empty()) needed.emplace_back("preview");
  client::Rig rig{job.rig()};
  formats::Warnings warnings;
  std::vector<std::filesystem::path> inputs = job::upload_files(rig, needed, warnings);
  inputs.emplace_back(run.job);
  std::vector<std::filesystem::path> outputs = {solve.preview, solve.report};
  for (const double time : bake.frames) {
    for (const std::string& output : wanted) outputs.emplace_back(path_of(output, time));
  }
  require_distinct(outputs, inputs);

  const Session session(solve);
  Progress progress(solve.progress);
  bake.on_progress = [&](double fraction, const std::string& node) {
    progress.show(fraction, node);
  };
  Results results;
  Value first;
  session.client().bake(rig, bake, [&](client::Frame frame) {
    progress.clear();
    std::vector<formats::OutputFile> files;
    files.reserve(wanted.size());
    for (const std::string& output : wanted)
      files.push_back(encode(frame.outputs.at(output), path_of(output, frame.time), warnings));
    write(files);
    frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
    warnings.clear();
    results.add(fmt::format("frame {}", frame.time), frame, files);
    if (frame.time == bake.frames.front()) first = std::move(frame.outputs.at(wanted.front()));
  });

  std::vector<formats::OutputFile> files;
  if (!solve.preview.empty()) {
    const auto find = [&](const std::string& name) {
      return std::ranges::find(job.rig().outputs(), name, &v1::Output::name);
    };
    if (find("preview") == job.rig().outputs().end()) {
      add_plain_preview(rig, wanted.front(), first);
    } else if (std::holds_alternative<Geometry>(first)) {
      show_in_preview(rig, job.rig().outputs(0).from(), find(wanted.front())->from());
    }
    const client::Frame frame = session.client().solve(rig, {{bake.frames.front()}, {"preview"}});
    files.push_back(encode(frame.outputs.at("preview"), solve.preview, warnings));
  }
  if (!solve.report.empty()) files.push_back({solve.report, results.report_json()});
  write(files);
  return results.exit_code();
}

}  // namespace sinew::cli
