#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/commands.h"

namespace sinew::cli {

/// What the options are parsed into, and what the chosen command returns.
struct Invocation {
  SolveArguments solve;
  WigArguments wig;
  SetupArguments setup;
  AnatomyCommand anatomy;
  WrapArguments wrap;
  BlobArguments blob;
  SkinArguments skin;
  TailArguments tail;
  RunArguments run;
  SubmitArguments submit;
  ConvertArguments convert;
  std::string file;
  bool as_json = false;
  std::string example;
  std::string folder;
  std::string shell;
  ExitCode code = ExitCode::kDone;
};

/// Makes an empty `app` the whole of `sinew`.
void add_commands(CLI::App& app, Invocation& in);

// Options that several commands share.
void add_server_options(CLI::App& command, ServerArguments& server);
void add_solve_options(CLI::App& command, SolveArguments& solve);
void add_bake_options(CLI::App& command, SolveArguments& solve);
void add_axes_and_units(CLI::App& command, const std::string& prefix, SpaceArguments& space);
void add_space_options(CLI::App& command, const std::string& whose, SpaceArguments& space);
/// `prefix` is such as "--target-".
void add_anatomy_options(CLI::App& command, const std::string& prefix, AnatomyArguments& stated);
void add_stitch_option(CLI::App& command, std::string& stitch);
void add_landmark_options(CLI::App& command, std::string& source, std::string& target);
void add_wig_options(CLI::App& command, WigArguments& wig);
void add_refit_options(CLI::App& refit, Invocation& in);

// Whole commands.
void add_run(CLI::App& app, Invocation& in);
void add_submit(CLI::App& app, Invocation& in);

}  // namespace sinew::cli
