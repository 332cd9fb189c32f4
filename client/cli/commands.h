#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace sinew::cli {

enum class ExitCode {
  kDone = 0,
  kUsage = 2,
  kBadInput = 3,
  kFailed = 4,
  kOutsideLimits = 5,
  kRetry = 75,
};

/// The arguments parse, but do not make sense together.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What every command that solves takes.
struct SolveArguments {
  std::string server;
  int threads = 0;
  std::string report;
  std::string preview;
  std::string progress = "auto";
};

/// An axis is "x", "-y" and so on. An empty forward axis goes with the up axis.
struct AxisArguments {
  std::string up = "y";
  std::string forward;
};

struct WigArguments {
  std::string source;
  std::vector<std::string> hair;
  std::vector<std::string> targets;
  AxisArguments source_axes;
  AxisArguments target_axes;
  std::string output;
};

ExitCode wig_refit(const WigArguments& wig, const SolveArguments& solve);
ExitCode example(const std::string& name, const std::string& folder);

}  // namespace sinew::cli
