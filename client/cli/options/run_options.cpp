#include <set>

#include "client/cli/options/options.h"

namespace sinew::cli {
namespace {

void add_run_options(CLI::App& command, Invocation& in) {
  RunArguments& own = in.run;
  command.add_option("job", own.job, "The job to run")->required()->type_name("JOB.json");
  command
      .add_option("--frames", own.frames,
                  "Such as 1-48, -5-5, 1-10x0.5 or 3,1,2; the job's own by default")
      ->type_name("RANGE");
  command
      .add_option("--colon", own.colon,
                  "What 1-9:2 means: stagger in fileseq, step in OpenJD and Slurm")
      ->transform(CLI::IsMember({"stagger", "step"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_flag("--resume", own.resumes,
                   "Keep frames that are whole and made from the same inputs");
  command
      .add_option("--output", own.outputs,
                  "Which output; the job's first by default. With several, -o holds {output}")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command.add_option("--set", own.settings, "Change a parameter for this run")
      ->type_name("NODE.PARAMETER=VALUE")
      ->allow_extra_args(false);
  command.add_option("--checkpoint", own.checkpoint, "Run the dynamic skin on from this")
      ->type_name("FILE");
  command
      .add_flag("--save-checkpoints", own.saves_checkpoints,
                "Write the dynamic skin's state, in place of an output")
      ->excludes("--output");
  add_stitch_option(command, own.stitch);
  command
      .add_option("-o", own.pattern,
                  "Where to write, such as hair.####.obj; one frame needs no number")
      ->required()
      ->type_name("PATTERN");
  add_bake_options(command, in.solve);
}

std::vector<GivenOption> given_options(const CLI::App& command) {
  const std::set<std::string> path_types = {"FILE", "HEAD", "MESH", "PATTERN"};
  std::vector<GivenOption> given;
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0 || option->get_positional()) continue;
    const std::string name = option->get_name();
    if (option->get_expected_max() == 0) {
      if (option->as<bool>()) given.push_back({name});
    } else if (option->get_delimiter() == ',') {
      given.push_back({name, CLI::detail::join(option->results(), ",")});
    } else {
      for (const std::string& value : option->results()) {
        given.push_back(
            {name, value, !value.empty() && path_types.contains(option->get_type_name())});
      }
    }
  }
  return given;
}

void add_submit_options(CLI::App& command, SubmitArguments& own) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->allow_extra_args(false);
  };
  const CLI::Range is_count(1, 1'000'000'000);
  command.add_option("engine", own.engine, "The farm's scheduler")
      ->required()
      ->transform(CLI::IsMember({"slurm", "kubernetes", "openjd"}, CLI::ignore_case));
  add("--folder", own.folder, "DIR", "For scripts, logs and checkpoints, on shared storage")
      ->required();
  command.add_flag("--dry-run", own.is_dry_run, "Only write the scripts or manifests");
  add("--chunk", own.chunk, "N", "The size of a task; 10 frames or 1 target by default")
      ->check(is_count);
  add("--name", own.name, "TEXT", "The name in the queue")->capture_default_str();
  add("--program", own.program, "PATH", "Sinew on the workers");
  add("--map-path", own.path_maps, "HERE=THERE", "A folder that the workers see elsewhere");
  add("--memory-mb", own.memory_mb, "N", "Reserved for each task")->check(is_count);
  add("--parallel", own.parallel, "N", "The most tasks at once")->check(is_count);
  add("--retries", own.retries, "N", "For a task that is killed or exits 75; 3 by default")
      ->check(CLI::Range(0, 100));
  add("--scheduler-option", own.scheduler_options, "WORD", "Goes to sbatch or kubectl");
  add("--image", own.image, "NAME", "A container image with Sinew in it")->group("Kubernetes");
  add("--volume", own.volumes, "CLAIM=PATH", "A volume claim, and where to mount it")
      ->group("Kubernetes");
  add("--run-as", own.run_as, "UID[:GID]", "The pods' user and group; the image's by default")
      ->group("Kubernetes");
}

}  // namespace

void add_run(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("run", "Run a job");
  add_run_options(command, in);
  command
      .add_option("--submitted", in.run.submitted,
                  "From submit: refuse if the inputs have changed since")
      ->type_name("HASH");
  command.callback([&] { in.code = run_job(in.run, in.solve); });
}

void add_submit(CLI::App& app, Invocation& in) {
  CLI::App& command =
      *app.add_subcommand("submit", "Spread a job's frames, or a refit's targets, over a farm")
           ->require_subcommand(1);
  add_submit_options(command, in.submit);

  CLI::App& frames = *command.add_subcommand("run", "A job's frames")->fallthrough();
  add_run_options(frames, in);
  frames.callback([&] {
    in.submit.given = given_options(frames);
    in.code = submit_job(in.submit, in.run, in.solve);
  });

  CLI::App& refit = *command.add_subcommand("wig", "A refit's targets")
                         ->fallthrough()
                         ->require_subcommand(1)
                         ->add_subcommand("refit", "Refit a groom, with no set-up");
  add_refit_options(refit, in);
  refit.callback([&] {
    in.submit.given = given_options(refit);
    in.code = submit_wigs(in.submit, in.wig, in.solve);
  });
}

}  // namespace sinew::cli
