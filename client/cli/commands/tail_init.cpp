#include "client/cli/inputs.h"
#include "client/cli/output/console.h"
#include "client/cli/output/names.h"
#include "client/cli/output/outputs.h"
#include "client/cli/output/results.h"
#include "client/cli/session.h"
#include "client/examples/jobs.h"
#include "client/job/job_files.h"

namespace sinew::cli {
namespace {

constexpr double kOpenFanFrame = 30;

double feather_length(const Geometry& feather) {
  const Eigen::RowVectorXf heights = feather.points(1, feather.corners);
  return heights.size() > 0 ? heights.maxCoeff() - heights.minCoeff() : 0;
}

}  // namespace

ExitCode tail_init(const TailArguments& tail, const SolveArguments& solve) {
  if (!solve.preview.empty()) require_extension("--preview", solve.preview, {".png"});
  v1::File file = file_message(tail.feather, v1::Geometry::KIND_MESH, tail.feather_space);
  Guard guard(solve);
  guard.protect(Guard::Paths{file.path()});
  guard.claim_summaries(solve);
  formats::Warnings warnings;
  std::optional<Geometry> feather;
  if (!tail.feather.empty())
    feather = std::get<Geometry>(job::read_file_node(file, job::Use::kPlain, warnings));
  job::Setup setup =
      examples::tail_job({tail.count, tail.layers, feather ? feather_length(*feather) : 1});
  if (feather) {
    make_relative(file, tail.output);
    *setup.rig.node("feather").mutable_file() = file;
    *setup.rig.node("tail").mutable_tail()->mutable_feather() = client::input("feather");
  }

  // One frame is posed, so that a job that cannot run is never written.
  client::Rig trial = setup.rig;
  if (feather) trial.upload("feather", *feather);
  client::BakeOptions bake{
      .frames = {kOpenFanFrame}, .outputs = {"crossings"}, .on_waiting = print_waiting};
  if (!solve.preview.empty()) bake.outputs.emplace_back("preview");
  client::Frame frame = Session(solve).client().solve(trial, bake);
  std::vector<formats::OutputFile> files;
  if (!solve.preview.empty())
    files.push_back(encode(frame.outputs.at("preview"), solve.preview, warnings));
  write_setup(guard, setup, tail.output);
  frame.warnings.insert(frame.warnings.begin(), warnings.begin(), warnings.end());
  Results results;
  results.add("the open fan", frame, paths_of(files));
  if (!solve.report.empty()) files.push_back({solve.report, results.report_json()});
  guard.write(files);
  return results.exit_code();
}

}  // namespace sinew::cli
