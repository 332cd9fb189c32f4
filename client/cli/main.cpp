#include <CLI/CLI.hpp>

#include "client/cli/commands.h"
#include "client/cli/console.h"

namespace sinew::cli {
namespace {

void add_solve_options(CLI::App& command, SolveArguments& solve) {
  command
      .add_option("--server", solve.server, "A sinewd to solve on; without it, this process solves")
      ->type_name("HOST:PORT");
  command
      .add_option("--threads", solve.threads,
                  "Threads for this process's solver; 0 means one per core")
      ->check(CLI::Range(0, 1024));
  command.add_option("--report", solve.report, "Write the quality figures")->type_name("FILE.json");
  command.add_option("--preview", solve.preview, "Write a picture of the result")
      ->type_name("FILE.png");
  command.add_option("--progress", solve.progress, "auto is a bar on a terminal, and else none")
      ->transform(CLI::IsMember({"auto", "bar", "lines", "none"}, CLI::ignore_case));
}

void add_axis_options(CLI::App& command, const std::string& whose, AxisArguments& axes) {
  const CLI::IsMember is_axis({"x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"},
                              CLI::ignore_case);
  command.add_option("--" + whose + "-up", axes.up, "The " + whose + "'s up axis; y by default")
      ->transform(is_axis.description("AXIS"));
  command
      .add_option("--" + whose + "-forward", axes.forward,
                  "The way it faces; z by default, or -y if z is up")
      ->transform(is_axis.description("AXIS"));
}

void add_wig_options(CLI::App& command, WigArguments& wig) {
  command.add_option("--source", wig.source, "The head that the hair was groomed on")
      ->required()
      ->type_name("HEAD");
  command.add_option("--hair", wig.hair, "The groom, one file per layer")
      ->required()
      ->type_name("FILE");
  command.add_option("--target", wig.targets, "The heads, busts or bodies to move it to")
      ->required()
      ->type_name("HEAD");
  CLI::Option* landmarks = command
                               .add_option("--source-landmarks", wig.source_landmarks,
                                           "Named points: rows of name, x, y, z")
                               ->type_name("FILE");
  landmarks->needs(command
                       .add_option("--target-landmarks", wig.target_landmarks,
                                   "Three or more of the same names, to steer the fit")
                       ->type_name("FILE")
                       ->needs(landmarks));
  command
      .add_option("--target-scalp", wig.target_scalp, "The target's faces where hair should grow")
      ->type_name("MESH");
  command.add_option("--method", wig.method, "landmarks is the older, rigid method")
      ->transform(CLI::IsMember({"curvenet", "landmarks"}, CLI::ignore_case));
  add_axis_options(command, "source", wig.source_axes);
  add_axis_options(command, "target", wig.target_axes);
}

ExitCode run(int argc, char** argv) {
  CLI::App app(
      "Deforms characters: refits wigs to any head, and articulates surfaces by curvenets.",
      "sinew");
  app.set_version_flag("--version", SINEW_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Exit codes: 0 done, 2 wrong usage, 3 bad input, 4 failed, 5 written but outside the "
      "quality\n"
      "limits, 75 worth retrying.");
  ExitCode code = ExitCode::kDone;
  SolveArguments solve;

  WigArguments wig;
  CLI::App& wig_command =
      *app.add_subcommand("wig", "Move a groom from one head to another")->require_subcommand(1);
  CLI::App& refit = *wig_command.add_subcommand("refit", "Refit a groom, with no set-up");
  add_wig_options(refit, wig);
  refit
      .add_option("-o,--output", wig.output,
                  "The result. With several layers or targets, use {layer} and {target}")
      ->required()
      ->type_name("FILE");
  add_solve_options(refit, solve);
  refit.callback([&] { code = wig_refit(wig, solve); });

  SetupArguments setup;
  CLI::App& init = *wig_command.add_subcommand(
      "init", "Write a refit as a job, with curvenets and shells to edit");
  add_wig_options(init, wig);
  init.add_option("-o,--output", wig.output,
                  "Where job.json goes. With several targets, use {target}")
      ->required()
      ->type_name("DIR");
  init.add_option("--density", setup.density,
                  "Where render hair grows, in the source's UVs; may hold {layer}")
      ->type_name("FILE.png");
  CLI::Option* frames =
      init.add_option("--frames", setup.frames, "The job's frame range")->type_name("RANGE");
  init.add_option("--animation", setup.animation, "The target in each frame, such as head.####.obj")
      ->type_name("PATTERN")
      ->needs(frames);
  add_solve_options(init, solve);
  init.callback([&] { code = wig_init(wig, setup, solve); });

  RunArguments job;
  CLI::App& run_command = *app.add_subcommand("run", "Run a job");
  run_command.add_option("job", job.job)->required()->type_name("JOB.json");
  run_command
      .add_option("--frames", job.frames,
                  "Such as 1-48, -5-5, 1-10x0.5 or 3,1,2; the job's own by default")
      ->type_name("RANGE");
  run_command
      .add_option("--output", job.outputs, "The job's first by default. With several, use {output}")
      ->type_name("NAME")
      ->allow_extra_args(false);
  run_command.add_option("--set", job.settings, "Change a parameter for this run")
      ->type_name("NODE.PARAMETER=VALUE")
      ->allow_extra_args(false);
  run_command.add_option("-o", job.pattern, "Such as hair.####.obj; one frame needs no number")
      ->required()
      ->type_name("PATTERN");
  add_solve_options(run_command, solve);
  run_command.callback([&] { code = run_job(job, solve); });

  std::string name;
  std::string folder;
  CLI::App& example_command =
      *app.add_subcommand("example", "Write a self-contained job to try Sinew on");
  example_command.add_option("name", name)->required()->check(CLI::IsMember({"wig", "profile"}));
  example_command.add_option("folder", folder)->required();
  example_command.callback([&] { code = example(name, folder); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kDone : ExitCode::kUsage;
  }
  return code;
}

}  // namespace
}  // namespace sinew::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(sinew::cli::run(argc, argv));
  } catch (const std::exception& error) {
    return static_cast<int>(sinew::cli::print_error(error));
  }
}
