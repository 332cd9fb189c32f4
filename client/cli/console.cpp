#include "client/cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "client/cpp/client.h"
#include "client/formats/files.h"
#include "core/geometry/errors.h"

namespace sinew::cli {

ExitCode print_error(const std::exception& error) {
  std::fprintf(stderr, "sinew: error: %s\n", error.what());
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return ExitCode::kUsage;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return ExitCode::kBadInput;
  if (dynamic_cast<const client::Unavailable*>(&error) != nullptr) return ExitCode::kRetry;
  return ExitCode::kFailed;
}

void print_warning(const std::string& warning) {
  fmt::print(stderr, "sinew: warning: {}\n", warning);
}

void print_warnings(const std::vector<std::string>& warnings) {
  std::set<std::string> told;
  for (const std::string& warning : warnings) {
    if (told.insert(warning).second) print_warning(warning);
  }
}

Progress::Progress(const std::string& style)
    : is_bar_(style == "bar" || (style == "auto" && isatty(STDERR_FILENO) != 0)),
      is_lines_(style == "lines") {}

void Progress::show(double fraction, const std::string& activity) {
  constexpr int kWidth = 30;
  const int percent = std::clamp(static_cast<int>(100 * fraction), 0, 100);
  const std::string label = formats::printable(activity);
  if (is_lines_) fmt::print(stderr, "Progress: {}% {}\n", percent, label);
  if (!is_bar_) return;
  fmt::print(stderr, "\r[{:<{}}] {:3}% {:.36}\x1b[K", std::string(percent * kWidth / 100, '#'),
             kWidth, percent, label);
  is_showing_ = true;
}

void Progress::clear() {
  if (is_showing_) std::fputs("\r\x1b[K", stderr);
  is_showing_ = false;
}

}  // namespace sinew::cli
