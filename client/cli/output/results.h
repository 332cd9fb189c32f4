#pragma once

#include <set>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cpp/client.h"
#include "client/formats/files.h"

namespace sinew::cli {

/// The outcomes of a command's targets or frames, for its report and its exit code.
class Results {
 public:
  /// Tells the user of the frame's warnings, and of each figure that is over its limit.
  void add(const std::string& name, const client::Frame& solved,
           const std::vector<std::filesystem::path>& files);
  /// Tells the user of the error.
  void add_failure(const std::string& name, const std::exception& error);

  /// The order in which results were added, rearranged worst first.
  [[nodiscard]] std::vector<int> worst_first() const;
  [[nodiscard]] bool has_written() const;
  [[nodiscard]] std::string report_json() const;
  [[nodiscard]] ExitCode exit_code() const;

 private:
  std::vector<v1::Report::Result> results_;
  std::set<std::string> told_;
  ExitCode failure_ = ExitCode::kDone;
};

}  // namespace sinew::cli
