#include "client/cli/options/options.h"
#include "client/cli/output/console.h"
#include "client/cli/output/remedies.h"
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

std::set<std::string> chosen_options(const CLI::App& command) {
  const std::vector<CLI::App*> chosen = command.get_subcommands();
  if (!chosen.empty()) return chosen_options(*chosen.front());
  std::set<std::string> names;
  for (const CLI::Option* option : command.get_options()) names.insert(option->get_name());
  return names;
}

ExitCode run(int argc, char** argv) {
  Invocation invocation;
  CLI::App app;
  add_commands(app, invocation);
  const CLI::Option* json =
      app.add_flag("--json-messages")
          ->description("Print each error, warning and note as a line of JSON");
  const auto begin = [&] {
    if (json->count() > 0) use_json_messages();
    note_options(chosen_options(app));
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
    report_failure(worded(error));
  }
  end_log(code);
  return static_cast<int>(code);
}
