#include <iostream>

#include "client/cli/options/completion.h"
#include "client/cli/options/options.h"
#include "client/cli/options/reference.h"
#include "core/parameters/rig.h"

namespace sinew::cli {
namespace {

/// Gives --animation, whose help the command may change.
CLI::Option* add_clip_options(CLI::App& command, ClipArguments& clip) {
  CLI::Option* animation =
      command
          .add_option("--animation", clip.animation,
                      "Play a clip from another file, whose joints have the same names")
          ->type_name("FILE[:CLIP]");
  command
      .add_option("--clip", clip.name, "Of glTF or FBX, by name or number; the first by default")
      ->type_name("NAME");
  command.add_flag("--loop", clip.loops, "Repeat the clip outside its own frames");
  return animation;
}

/// Gives --animation.
CLI::Option* add_target_motion(CLI::App& command, SetupArguments& setup) {
  command.add_option("--frames", setup.frames, "The frame range; by default the animation's own")
      ->type_name("RANGE");
  CLI::Option* animation =
      add_clip_options(command, setup.clip)
          ->description(
              "The target in motion, as one file or as head.####.obj; or a clip for its skeleton")
          ->type_name("PATTERN");
  for (const char* name : {"--clip", "--loop"}) command.get_option(name)->needs(animation);
  return animation;
}

void add_wig(CLI::App& app, Invocation& in) {
  CLI::App& wig =
      *app.add_subcommand("wig", "Move a groom from one head to another")->require_subcommand(1);
  CLI::App& refit = *wig.add_subcommand("refit", "Refit a groom, with no set-up");
  add_refit_options(refit, in);
  refit
      .add_option("--submitted", in.wig.submitted,
                  "From submit, for each target: refuse it if its inputs have changed since")
      ->type_name("HASH")
      ->allow_extra_args(false);
  refit.get_option("--submitted")->excludes(add_target_motion(refit, in.setup));
  refit.get_option("--frames")->needs("--animation");
  refit.callback([&] {
    in.code = in.setup.clip.animation.empty() ? wig_refit(in.wig, in.solve)
                                              : wig_refit_in_motion(in.wig, in.setup, in.solve);
  });

  CLI::App& init =
      *wig.add_subcommand("init", "Write a refit as a job, with curvenets and shells to edit");
  add_wig_options(init, in.wig);
  init.add_option("-o", in.wig.output, "Where job.json goes. With several targets, use {target}")
      ->required()
      ->type_name("DIR");
  init.add_option("--density", in.setup.density,
                  "Where render hair grows, in the source's UVs; may hold {layer}")
      ->type_name("FILE.png");
  add_target_motion(init, in.setup);
  add_solve_options(init, in.solve);
  init.callback([&] { in.code = wig_init(in.wig, in.setup, in.solve); });
}

void add_wrap(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("wrap", "Lay one mesh on another, keeping its own faces");
  WrapArguments& own = in.wrap;
  command.add_option("--source", own.source, "The mesh to move")->required()->type_name("MESH");
  command.add_option("--target", own.target, "The shape to give it")->required()->type_name("MESH");
  command.add_flag("--affine", own.is_affine, "Only find the best single affine map");
  add_landmark_options(command, own.source_landmarks, own.target_landmarks);
  CLI::Option* curves = command
                            .add_option("--source-curves", own.source_curves,
                                        "Guiding curves, such as lips and eyelids")
                            ->type_name("FILE");
  curves->needs(
      command
          .add_option("--target-curves", own.target_curves, "Where each goes, by name or in order")
          ->type_name("FILE")
          ->needs(curves));
  command
      .add_option("--source-mask", own.source_mask,
                  "The source's faces that only follow their neighbours")
      ->type_name("MESH");
  command.add_option("--masked", own.masked, "More of those, by group, material or attribute")
      ->type_name("NAME");
  command.add_option("--target-mask", own.target_mask, "The target's faces to ignore")
      ->type_name("MESH");
  command
      .add_option("--stiffness", own.stiffness,
                  "0 takes on the target's detail, and 1 keeps the source's")
      ->check(CLI::Range(parameters::Wrap::kStiffness.min, parameters::Wrap::kStiffness.max));
  command.add_flag("--snap", own.snaps, "End by putting each matched vertex on the target");
  add_anatomy_options(command, "--source-", own.source_anatomy);
  add_anatomy_options(command, "--target-", own.target_anatomy);
  for (const char* name : {"--source-role", "--source-head", "--target-role", "--target-head"})
    command.get_option(name)->excludes("--affine");
  add_space_options(command, "source", own.source_space);
  add_space_options(command, "target", own.target_space);
  command.add_option("-o", own.output, "The result")->required()->type_name("FILE");
  add_bake_options(command, in.solve);
  command.callback([&] { in.code = wrap(in.wrap, in.solve); });
}

void add_blob(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("blob", "Mesh implicit characters")
                           ->require_subcommand(1)
                           ->add_subcommand("mesh", "Mesh `float sdf(vec3 p)` in a GLSL file");
  BlobArguments& own = in.blob;
  command.add_option("file", own.file, "The GLSL code")->required()->type_name("FILE.glsl");
  command.add_option("--bounds", own.bounds, "Mesh the cube from -R to R")
      ->required()
      ->type_name("R");
  command
      .add_option("--voxel", own.voxel, "The voxel size; by default 1/200 of the cube's diagonal")
      ->type_name("H");
  command.add_option("--part", own.part, "Mesh sdf_NAME instead")->type_name("NAME");
  command.add_option("--uniform", own.uniforms, "Set a uniform")
      ->type_name("NAME=X[,Y...]")
      ->allow_extra_args(false);
  command.add_option("--frames", own.frames, "At 24 a second; `time` is 0 in frame 1")
      ->type_name("RANGE");
  command.add_option("-o", own.output, "A mesh or a .vdb, such as body.####.ply")
      ->required()
      ->type_name("PATTERN");
  add_bake_options(command, in.solve);
  command.callback([&] { in.code = blob_mesh(in.blob, in.solve); });
}

void add_skin(CLI::App& app, Invocation& in) {
  CLI::App& command =
      *app.add_subcommand("skin", "Put muscles under a sliding skin")
           ->require_subcommand(1)
           ->add_subcommand("init", "Write a first set-up for a skinned character, as a job");
  command.add_option("character", in.skin.character, "Skinned, as glTF, FBX or USD")
      ->required()
      ->type_name("FILE");
  add_clip_options(command, in.skin.clip);
  command.add_flag("--keep-timing", in.skin.keeps_timing,
                   "Keep a USD file's own frame numbers and rate");
  command.add_option("--start-frame", in.skin.start_frame, "Where the clip starts")
      ->default_str(CLI::detail::to_string(parameters::Upload::kStartFrame.default_value))
      ->type_name("FRAME");
  command.add_option("--frames-per-second", in.skin.frames_per_second, "The job's rate")
      ->default_str(CLI::detail::to_string(parameters::Rig::kFramesPerSecond.default_value))
      ->type_name("RATE");
  add_space_options(command, "character", in.skin.space);
  command.add_option("-o", in.skin.output, "Where job.json goes")->required()->type_name("DIR");
  add_solve_options(command, in.solve);
  command.callback([&] { in.code = skin_init(in.skin, in.solve); });
}

void add_tail(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("tail", "Pose a tail of feathers by a few spokes")
                           ->require_subcommand(1)
                           ->add_subcommand("init", "Write an animated tail, as a job");
  command
      .add_option("--feather", in.tail.feather,
                  "Its base at the origin, length along +Y, width along X; a peacock's by default")
      ->type_name("MESH");
  add_space_options(command, "feather", in.tail.feather_space);
  command.add_option("--count", in.tail.count, "Feathers in all")
      ->type_name("N")
      ->capture_default_str();
  command.add_option("--layers", in.tail.layers, "Layers of feathers")
      ->type_name("N")
      ->capture_default_str();
  command.add_option("-o", in.tail.output, "Where job.json goes")->required()->type_name("DIR");
  add_solve_options(command, in.solve);
  command.callback([&] { in.code = tail_init(in.tail, in.solve); });
}

void add_anatomy_command(CLI::App& app, Invocation& in) {
  CLI::App& command =
      *app.add_subcommand("anatomy", "Save what a character is made of, to look at or to edit");
  AnatomyCommand& own = in.anatomy;
  command.add_option("character", own.character, "A head, a bust or a whole character")
      ->required()
      ->type_name("FILE");
  command.add_option("-o", own.output, "Its mesh, with roles and landmarks")
      ->required()
      ->type_name("FILE.ply");
  add_anatomy_options(command, "--", own.stated);
  command.add_option("--landmarks", own.landmarks, "Landmarks in place of those that are found")
      ->type_name("FILE");
  add_space_options(command, "character", own.space);
  add_solve_options(command, in.solve);
  command.callback([&] { in.code = anatomy(in.anatomy, in.solve); });
}

void add_convert(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("convert", "Convert between formats, by extension");
  ConvertArguments& own = in.convert;
  command.add_option("in", own.input, "A file, FILE:PARTS, or a pattern with --frames")
      ->required()
      ->type_name("FILE");
  command.add_option("out", own.output, "A file, or a pattern such as body.####.obj")
      ->required()
      ->type_name("PATTERN");
  command.add_option("--kind", own.kind, "What to take from a file with several")
      ->transform(CLI::IsMember({"mesh", "curves", "points"}, CLI::ignore_case));
  command.add_option("--frames", own.frames, "By default all, if the output can hold them")
      ->type_name("RANGE");
  add_clip_options(command, own.clip);
  command.add_flag("--text", own.as_text, "Write PLY as text");
  add_stitch_option(command, own.stitch);
  add_space_options(command, "from", own.from);
  add_axes_and_units(command, "--to-", own.to);
  command.callback([&] { in.code = convert(in.convert); });
}

void add_check(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand(
      "check", "Say what is in a geometry or job file, and what is wrong with it");
  command.add_option("file", in.file, "A geometry file, FILE:PARTS, or a job")
      ->required()
      ->type_name("FILE");
  command.add_flag("--json", in.as_json, "Print it as JSON");
  command.callback([&] { in.code = check(in.file, in.as_json); });
}

void add_ping(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("ping", "Print a server's version, nodes and limits");
  add_server_options(command, in.solve.server);
  command.get_option("--server")->required();
  // A probe wants its answer at once.
  CLI::Option* retries = command.get_option("--retry-seconds")->default_str("0");
  command.callback([&in, retries] {
    if (retries->count() == 0) in.solve.server.retry_seconds = 0;
    in.code = ping(in.solve.server);
  });
}

void add_pack(CLI::App& app, Invocation& in) {
  CLI::App& command =
      *app.add_subcommand("pack", "Copy a job with its files read in, to run anywhere");
  command.add_option("job", in.file, "The job to copy")->required()->type_name("JOB.json");
  command.add_option("-o", in.folder, "Where job.json goes")->required()->type_name("DIR");
  const CLI::Option* client = command.add_flag("--for-client")->group("");
  command.callback([&in, client] { in.code = pack(in.file, in.folder, client->count() > 0); });
}

void add_unpack(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("unpack")->group("");
  command.add_option("job", in.file)->required();
  command.add_option("out", in.convert.output)->required();
  command.add_option("draft", in.folder)->required();
  command.callback([&] { in.code = unpack(in.file, in.convert.output, in.folder); });
}

void add_example(CLI::App& app, Invocation& in) {
  CLI::App& command = *app.add_subcommand("example", "Write a self-contained job to try Sinew on");
  command.add_option("name", in.example, "Which example")
      ->required()
      ->check(CLI::IsMember(example_names()));
  command.add_option("folder", in.folder, "Where job.json goes")->required()->type_name("DIR");
  command.callback([&] { in.code = example(in.example, in.folder); });
}

void add_completion(CLI::App& app, Invocation& in) {
  CLI::App& command =
      *app.add_subcommand("completion", "Print a script that completes sinew's words in a shell");
  command.add_option("shell", in.shell, "The shell that will read it")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  command.callback([&] { std::cout << completion_script(app, in.shell); });
}

void add_reference(CLI::App& app, Invocation& /*in*/) {
  app.add_subcommand("reference", "Print every command and option, as Markdown")->callback([&] {
    std::cout << markdown_reference(app);
  });
}

}  // namespace

void add_commands(CLI::App& app, Invocation& in) {
  app.name("sinew");
  app.description(
      "Deforms characters: wigs, wraps, implicit bodies, muscles under skin, and tails.");
  app.set_version_flag("--version", SINEW_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  app.footer(
      "Exit codes: 0 done, 2 wrong usage, 3 bad input, 4 failed, 5 written but outside the "
      "quality\n"
      "limits, 75 worth retrying.");
  for (const auto add : {add_wig, add_anatomy_command, add_wrap, add_blob, add_skin, add_tail,
                         add_run, add_submit, add_convert, add_check, add_pack, add_unpack,
                         add_ping, add_example, add_completion, add_reference})
    add(app, in);
}

}  // namespace sinew::cli
