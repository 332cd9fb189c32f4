#pragma once

#include <optional>
#include <span>

#include "client/cli/output/frame_store.h"
#include "client/job/job.h"
#include "wire/timeline.h"

namespace sinew::cli {

/// A run of a job, with just those inputs read that its outputs and frames need.
class Shot {
 public:
  /// Without `keeps_samples` it can be hashed, in little memory, but not solved. Throws InputError
  /// if an input is missing or damaged, or lacks the frames.
  Shot(const v1::Job& job, const RunArguments& run, const SolveArguments& solve,
       bool keeps_samples = true);
  Shot(const Shot&) = delete;  // Its timeline points into it.
  Shot& operator=(const Shot&) = delete;

  [[nodiscard]] const client::Rig& rig() const { return rig_; }
  /// The outputs to write.
  [[nodiscard]] const std::vector<std::string>& wanted() const { return files_.outputs; }
  /// Those, and the job's checks.
  [[nodiscard]] const std::vector<std::string>& solved() const { return solved_; }
  [[nodiscard]] const job::Inputs& inputs() const { return inputs_; }
  /// Of reading it.
  [[nodiscard]] const formats::Warnings& warnings() const { return warnings_; }
  [[nodiscard]] const FrameWriter::Options& files() const { return files_; }

  /// The job and the files that were read.
  [[nodiscard]] Guard::Paths input_paths() const;
  /// Tells `guard` of the job and every file that it names.
  void protect_inputs(Guard& guard) const;
  /// Keeps a reference to this. `version` is that of the server.
  [[nodiscard]] FrameStore::Options store_options(const std::string& version) const;

  /// Of all that decides these frames, on any machine and in any folder.
  [[nodiscard]] std::string hash(std::span<const double> frames) const;

 private:
  const v1::Job& job_;
  const RunArguments& run_;
  std::vector<std::string> solved_;
  formats::Warnings warnings_;
  client::Rig rig_;
  job::Inputs inputs_;
  FrameWriter::Options files_;
  wire::Timeline timeline_;
  std::string setup_;
};

/// Throws InputError if `submitted` is given, and is not `hash`. `what` names the inputs.
void require_as_submitted(const std::string& submitted, const std::string& hash,
                          const std::string& what);

}  // namespace sinew::cli
