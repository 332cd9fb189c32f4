#include "client/cli/options/options.h"
#include "client/cli/output/console.h"
#include "client/cli/output/reports.h"
#include "client/cli/signals.h"

namespace sinew::cli {
namespace {

/// The --report of the chosen command. Null if that solves nothing in this process.
const CLI::Option* report_option(const CLI::App& command) {
  if (command.get_name() == "submit") return nullptr;
  const std::vector<CLI::App*> chosen = command.get_subcommands();
  return chosen.empty() ? command.get_option_no_throw("--report") : report_option(*chosen.front());
}

ExitCode run(int argc, char** argv) {
  Invocation invocation;
  CLI::App app;
  add_commands(app, invocation);
  const auto begin = [&] {
    const CLI::Option* reports = report_option(app);
    if (reports == nullptr) return;
    begin_log(invocation.solve.progress);
    for (const std::string& report : reports->results()) withdraw_report(report);
  };
  app.parse_complete_callback(begin);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) {
      app.exit(error);
      return ExitCode::kDone;
    }
    begin();
    throw UsageError(std::string(error.what()) + ". Run it with --help for more.");
  }
  return invocation.code;
}

}  // namespace
}  // namespace sinew::cli

int main(int argc, char** argv) {
  using namespace sinew::cli;
  ExitCode code = ExitCode::kFailed;
  try {
    handle_signals();
    code = run(argc, argv);
  } catch (const std::exception& error) {
    code = print_error(error);
    report_failure(error.what());
  }
  end_log(code);
  return static_cast<int>(code);
}
