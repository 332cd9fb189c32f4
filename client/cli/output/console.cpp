#include "client/cli/output/console.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdio>
#include <set>
#include <utility>

#include "client/cli/output/remedies.h"
#include "client/cpp/client.h"
#include "client/formats/files.h"
#include "client/formats/usd.h"
#include "core/geometry/errors.h"
#include "server/utf8.h"

namespace sinew::cli {
namespace {

enum class LogStyle { kUnused, kNone, kBar, kLines, kTractor, kDeadline, kOpenJd };

std::atomic<LogStyle> log_style = LogStyle::kUnused;
std::atomic<bool> has_failed_write = false;
std::atomic<bool> are_messages_json = false;

bool is_farm_log() { return log_style >= LogStyle::kTractor; }

/// Farms look for their marks anywhere in a line, so the last character of each is escaped.
std::string defused(const std::string& text) {
  if (!is_farm_log()) return text;
  std::string line;
  std::string lower;
  for (const unsigned char c : text) {
    lower += static_cast<char>(std::tolower(c));
    const bool ends_mark = lower.ends_with("progress:") || lower.ends_with("openjd_") ||
                           lower.ends_with("tr_progress") || lower.ends_with("tr_exit_");
    line +=
        c < ' ' || ends_mark ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return line;
}

void put_line(std::FILE* stream, const std::string& line) {
  std::fputs((line + '\n').c_str(), stream);
  std::fflush(stream);
}

void put_message(const std::string& level, const std::string& text) {
  if (!are_messages_json)
    return put_line(stderr, "sinew: " + (level == "note" ? "" : level + ": ") + defused(text));
  v1::ConsoleMessage message;
  message.set_level(level);
  message.set_text(server::as_utf8(defused(text)));
  std::string line;
  if (google::protobuf::util::MessageToJsonString(message, &line).ok()) put_line(stderr, line);
}

void tell_farm(int percent) {
  if (log_style == LogStyle::kTractor) put_line(stdout, fmt::format("TR_PROGRESS {}%", percent));
  if (log_style == LogStyle::kDeadline) put_line(stdout, fmt::format("Progress: {}%", percent));
  if (log_style == LogStyle::kOpenJd) put_line(stdout, fmt::format("openjd_progress: {}", percent));
}

void tell_openjd(const std::string& mark, const std::string& text) {
  if (log_style == LogStyle::kOpenJd) put_line(stdout, mark + defused(text));
}

const char* verdict_on(ExitCode code) {
  switch (code) {
    case ExitCode::kDone:
      return "done.";
    case ExitCode::kUsage:
      return "the command is wrong. Do not retry.";
    case ExitCode::kBadInput:
      return "an input is bad. Do not retry.";
    case ExitCode::kOutsideLimits:
      return "written, but outside the quality limits. Do not retry.";
    case ExitCode::kRetry:
      return "the server was busy, unreachable or too slow, or a program was killed. Retry.";
    case ExitCode::kFailed:
      break;
  }
  return has_failed_write ? "a file could not be written. Make room, or mend its folder. Retry."
                          : "the solve failed, and its cause must be mended. Do not retry.";
}

bool is_logged() {
  return log_style >= LogStyle::kLines ||
         (log_style != LogStyle::kUnused && isatty(STDERR_FILENO) == 0);
}

}  // namespace

void begin_log(const std::string& style) {
  const bool is_bar = style == "bar" || (style == "auto" && isatty(STDERR_FILENO) != 0);
  log_style = style == "tractor"    ? LogStyle::kTractor
              : style == "deadline" ? LogStyle::kDeadline
              : style == "openjd"   ? LogStyle::kOpenJd
              : style == "lines"    ? LogStyle::kLines
              : is_bar              ? LogStyle::kBar
                                    : LogStyle::kNone;
}

void use_json_messages() { are_messages_json = true; }

void end_log(ExitCode code) {
  if (code == ExitCode::kDone || code == ExitCode::kOutsideLimits) tell_farm(100);
  if (code == ExitCode::kOutsideLimits) tell_openjd("openjd_fail: ", verdict_on(code));
  if (code == ExitCode::kDone ? log_style == LogStyle::kLines : is_logged())
    print_note(fmt::format("exit {}: {}", static_cast<int>(code), verdict_on(code)));
}

void end_log_by_signal(int number) {
  if (!is_logged()) return;
  flockfile(stdout);  // For good, so that this line is the last.
  flockfile(stderr);
  print_note(
      fmt::format("exit {}: stopped by a signal, with no partial file. Retry.", 128 + number));
}

ExitCode print_error(const std::exception& error) {
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  const std::string cause = lacks_memory ? "Memory ran out. Allow the task more." : worded(error);
  tell_openjd("openjd_fail: ", cause);
  put_message("error", cause);
  if (lacks_memory) return ExitCode::kBadInput;  // It would run out again.
  if (dynamic_cast<const formats::WriteError*>(&error) != nullptr) has_failed_write = true;
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return ExitCode::kUsage;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return ExitCode::kBadInput;
  if (dynamic_cast<const client::Unavailable*>(&error) != nullptr) return ExitCode::kRetry;
  if (dynamic_cast<const formats::UsdKilled*>(&error) != nullptr) return ExitCode::kRetry;
  return ExitCode::kFailed;
}

void print_result(const std::string& line) { put_line(stdout, defused(line)); }

void print_note(const std::string& line) { put_message("note", line); }

void print_warning(const std::string& warning) { put_message("warning", warning); }

void print_waiting(const std::string& cause) {
  static std::string told;
  if (std::exchange(told, cause) == cause) return;
  if (log_style == LogStyle::kBar) std::fputs("\r\x1b[K", stderr);
  tell_openjd("openjd_status: ", formats::printable(cause));
  print_note("waiting for " + formats::printable(cause));
}

void print_warnings(const std::vector<std::string>& warnings) {
  std::set<std::string> told;
  for (const std::string& warning : warnings) {
    if (told.insert(warning).second) print_warning(warning);
  }
}

void Progress::show(double fraction, const std::string& activity) {
  constexpr int kWidth = 30;
  const int percent = std::clamp(static_cast<int>(100 * fraction), 0, 100);
  const std::string label = formats::printable(activity);
  if (log_style == LogStyle::kLines) fmt::print(stderr, "Progress: {}% {}\n", percent, label);
  // A farm hears of each share once, and of the whole only when all is written.
  if (percent > told_percent_ && percent < 100) {
    told_percent_ = percent;
    tell_farm(percent);
    tell_openjd("openjd_status: ", label);
  }
  if (log_style != LogStyle::kBar) return;
  fmt::print(stderr, "\r[{:<{}}] {:3}% {:.36}\x1b[K", std::string(percent * kWidth / 100, '#'),
             kWidth, percent, label);
  is_showing_ = true;
}

void Progress::clear() {
  if (is_showing_) std::fputs("\r\x1b[K", stderr);
  is_showing_ = false;
}

}  // namespace sinew::cli
