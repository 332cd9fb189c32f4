#include "client/cli/options/options.h"

namespace sinew::cli {

constexpr const char* kSpaceGroup = "Axes and units";

void add_server_options(CLI::App& command, ServerArguments& server) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group("Server");
  };
  add("--server", server.address, "HOST:PORT",
      "A sinewd to solve on; without it, this process solves");
  add("--tls-ca", server.tls_authority, "FILE", "Who signed the server's certificate")
      ->envname("SINEW_TLS_CA");
  CLI::Option* certificate =
      add("--tls-cert", server.tls_certificate, "FILE", "Your own certificate, for the server")
          ->envname("SINEW_TLS_CERT");
  certificate->needs(add("--tls-key", server.tls_key, "FILE", "Your certificate's private key")
                         ->envname("SINEW_TLS_KEY")
                         ->needs(certificate));
  add("--retry-seconds", server.retry_seconds, "SECONDS",
      "How long to keep trying a busy or lost server")
      ->check(CLI::Range(0.0, 1e7))
      ->capture_default_str();
  add("--timeout-seconds", server.timeout_seconds, "SECONDS", "Give up on solving after this long")
      ->check(CLI::Range(0.0, 1e7));
}

void add_solve_options(CLI::App& command, SolveArguments& solve) {
  add_server_options(command, solve.server);
  command
      .add_option("--threads", solve.threads,
                  "Threads for this process's solver; 0 means one per core")
      ->type_name("N")
      ->check(CLI::Range(0, 1024));
  command.add_option("--report", solve.report, "Write the quality figures")->type_name("FILE.json");
  command.add_option("--preview", solve.preview, "Write a picture of the result")
      ->type_name("FILE.png");
  command
      .add_option("--progress", solve.progress,
                  "How to show progress; auto is a bar on a terminal, and else none")
      ->type_name("STYLE")
      ->capture_default_str()
      ->transform(CLI::IsMember({"auto", "bar", "lines", "none", "tractor", "deadline", "openjd"},
                                CLI::ignore_case));
}

void add_bake_options(CLI::App& command, SolveArguments& solve) {
  add_solve_options(command, solve);
  command
      .add_option("--preview-attribute", solve.preview_attribute,
                  "Show this attribute as colour in the picture")
      ->type_name("NAME")
      ->needs("--preview");
}

void add_axes_and_units(CLI::App& command, const std::string& prefix, SpaceArguments& space) {
  const CLI::IsMember is_axis({"x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"},
                              CLI::ignore_case);
  command.add_option(prefix + "up", space.up, "Its up axis; by default the file's, or else y")
      ->transform(is_axis)
      ->type_name("AXIS")
      ->group(kSpaceGroup);
  command.add_option(prefix + "forward", space.forward, "The way it faces; z, or -y if z is up")
      ->transform(is_axis)
      ->type_name("AXIS")
      ->group(kSpaceGroup);
  command.add_option(prefix + "units", space.units, "Its unit of length; by default the file's")
      ->type_name("UNIT")
      ->transform(CLI::IsMember({"mm", "cm", "dm", "m", "km", "in", "ft"}, CLI::ignore_case))
      ->group(kSpaceGroup);
}

void add_space_options(CLI::App& command, const std::string& whose, SpaceArguments& space) {
  const std::string prefix = "--" + whose + "-";
  add_axes_and_units(command, prefix, space);
  command.add_option(prefix + "scale", space.scale, "A factor on its size")
      ->type_name("FACTOR")
      ->group(kSpaceGroup);
  command.add_option(prefix + "mirror", space.mirror, "Mirror it along this axis")
      ->type_name("AXIS")
      ->transform(CLI::IsMember({"x", "y", "z"}, CLI::ignore_case))
      ->group(kSpaceGroup);
  command.add_option(prefix + "offset", space.offset, "Move it, after all else")
      ->delimiter(',')
      ->expected(3)
      ->type_name("X,Y,Z")
      ->group(kSpaceGroup);
}

void add_stitch_option(CLI::App& command, std::string& stitch) {
  command.add_option("--stitch", stitch, "Also write a layer that plays the USD frames as clips")
      ->type_name("FILE.usd");
}

void add_landmark_options(CLI::App& command, std::string& source, std::string& target) {
  CLI::Option* landmarks =
      command.add_option("--source-landmarks", source, "Named points: rows of name, x, y, z")
          ->type_name("FILE");
  landmarks->needs(command
                       .add_option("--target-landmarks", target,
                                   "Three or more of the same names, to steer the fit")
                       ->type_name("FILE")
                       ->needs(landmarks));
}

void add_anatomy_options(CLI::App& command, const std::string& prefix, AnatomyArguments& stated) {
  command
      .add_option(prefix + "role", stated.roles,
                  "Says what some parts are: skin, inner, hair, headwear, worn, carried, floor or "
                  "ignored")
      ->allow_extra_args(false)
      ->type_name("ROLE=PARTS");
  command.add_option(prefix + "head", stated.head, "A place on the head, if it is not found")
      ->expected(3)
      ->delimiter(',')
      ->type_name("X,Y,Z");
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
  add_landmark_options(command, wig.source_landmarks, wig.target_landmarks);
  command
      .add_option("--target-scalp", wig.target_scalp, "The target's faces where hair should grow")
      ->type_name("MESH");
  add_anatomy_options(command, "--source-", wig.source_anatomy);
  add_anatomy_options(command, "--target-", wig.target_anatomy);
  command.add_option("--length", wig.length, "Multiplies the length of each strand")
      ->capture_default_str()
      ->type_name("FACTOR");
  command.add_flag("--tuck", wig.tucks, "Tuck the hair under the target's hat");
  command.add_option("--method", wig.method, "How to refit; landmarks is the older, rigid method")
      ->type_name("METHOD")
      ->capture_default_str()
      ->transform(CLI::IsMember({"curvenet", "landmarks"}, CLI::ignore_case));
  add_space_options(command, "source", wig.source_space);
  add_space_options(command, "hair", wig.hair_space);
  add_space_options(command, "target", wig.target_space);
}

void add_refit_options(CLI::App& refit, Invocation& in) {
  add_wig_options(refit, in.wig);
  refit
      .add_option(
          "-o", in.wig.output,
          "The result. With several targets, use {target}; with several layers, {layer}, USD "
          "or Alembic")
      ->required()
      ->type_name("FILE");
  add_solve_options(refit, in.solve);
}

}  // namespace sinew::cli
