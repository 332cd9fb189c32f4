#pragma once

#include <exception>
#include <string>
#include <vector>

#include "client/cli/commands.h"

// Everything that the user is told goes to standard error, but for the paths of results.
namespace sinew::cli {

/// Returns the exit code for that sort of error.
ExitCode print_error(const std::exception& error);

void print_warning(const std::string& warning);
/// Without repeats.
void print_warnings(const std::vector<std::string>& warnings);

/// Shows how far a command is. A bar is wiped when the object goes.
class Progress {
 public:
  /// `style` is auto, bar, lines or none.
  explicit Progress(const std::string& style);
  ~Progress() { clear(); }

  void show(double fraction, const std::string& activity);
  /// Makes way for other output.
  void clear();

 private:
  bool is_bar_;
  bool is_lines_;
  bool is_showing_ = false;
};

}  // namespace sinew::cli
