#pragma once

#include <exception>
#include <string>
#include <vector>

#include "client/cli/commands.h"

// Everything that the user is told goes to standard error, but for the paths of results and a
// farm's progress lines.
namespace sinew::cli {

/// Call before a command that solves, with its progress style. In a farm's style, no other line
/// can then pass for one that the farm acts on.
void begin_log(const std::string& style);
/// From now on, each error, warning and note is one line of JSON: a v1::ConsoleMessage.
void use_json_messages();
/// After begin_log, these tell a log's reader whether to retry.
void end_log(ExitCode code);
void end_log_by_signal(int number);

/// With its remedy. Returns the exit code for that sort of error.
ExitCode print_error(const std::exception& error);

/// One line on standard output, flushed.
void print_result(const std::string& line);
/// One line on standard error, after the program's name.
void print_note(const std::string& line);
void print_warning(const std::string& warning);
/// Says why nothing happens, unless it has just said the same.
void print_waiting(const std::string& cause);
/// Without repeats.
void print_warnings(const std::vector<std::string>& warnings);

/// Shows how far a command is, in the style given to begin_log. A bar is wiped when the object
/// goes.
class Progress {
 public:
  ~Progress() { clear(); }

  void show(double fraction, const std::string& activity);
  /// Makes way for other output.
  void clear();

 private:
  bool is_showing_ = false;
  int told_percent_ = -1;
};

}  // namespace sinew::cli
