#pragma once

#include <map>
#include <set>
#include <string>

#include "client/cli/output/guard.h"
#include "client/farm/submission.h"

namespace sinew::cli {

/// Restates a command for a farm's workers, stage by stage, and hands it to the scheduler. What
/// would fail or be lost there throws UsageError here.
class Submitter {
 public:
  /// Keeps references to both.
  Submitter(const SubmitArguments& submit, const SolveArguments& solve);

  /// How many of `count` items each task takes. `usual` holds unless the user or the scheduler's
  /// limit says otherwise.
  [[nodiscard]] std::size_t chunk_size(std::size_t count, std::size_t usual) const;

  /// A relative path stays so, lest a mark in the present folder's name be filled in.
  std::string on_workers(const std::string& path);

  /// The files that tasks read.
  void expect_inputs(const Guard::Paths& inputs);
  /// The files that tasks write. They must land somewhere that lasts.
  void require_storage(const Guard::Paths& outputs) const;

  /// Gives the submission a folder of its own, and returns that.
  std::filesystem::path name_shot(const std::string& hash);

  /// `verb`, and the options that the user gave but for those `left_out`.
  farm::Stage& add_stage(const std::string& name, farm::Words verb, std::set<std::string> left_out);
  /// Gives each task its report and picture. Returns those, task by task.
  std::vector<SolveArguments> add_summaries(farm::Stage& stage);

  /// Writes the scheduler's files, and queues them unless this is a dry run.
  void submit(Guard& guard);

 private:
  [[nodiscard]] std::string mapped(const std::string& path) const;
  [[nodiscard]] std::string program() const;
  [[nodiscard]] const std::string* mount_of(const std::filesystem::path& path) const;

  const SubmitArguments& submit_;
  const SolveArguments& solve_;
  std::map<std::string, std::string> maps_;  // Both end in a slash.
  std::filesystem::path shot_folder_;
  farm::Submission plan_;
};

}  // namespace sinew::cli
