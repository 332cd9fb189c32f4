#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cpp/client.h"
#include "client/formats/files.h"

namespace sinew::cli {

/// Throws UsageError unless `path` ends in one of `extensions`, in either case.
void require_extension(const std::string& option, const std::string& path,
                       const std::vector<std::string>& extensions);

/// Throws UsageError if two outputs are one file, or an output is one of the inputs.
void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs);

/// The outcomes of a command's targets or frames, for its report and its exit code.
class Results {
 public:
  /// Tells the user of the frame's warnings, and of each figure that is over its limit.
  void add(const std::string& name, const client::Frame& frame,
           const std::vector<formats::OutputFile>& files);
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
