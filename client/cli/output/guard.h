#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>
#include <vector>

#include "client/cli/commands.h"
#include "client/formats/files.h"
#include "sinew/v1/rig.pb.h"

namespace sinew::cli {

/// Every file that a command writes goes through its guard, which sees that nobody's work is lost.
/// Tell it the inputs, then claim the outputs, all before the solve if their names are known. A
/// claim that would lose something throws UsageError.
class Guard {
 public:
  using Paths = std::vector<std::filesystem::path>;

  Guard() = default;
  /// Protects its TLS files.
  explicit Guard(const SolveArguments& solve);

  /// With all that they name in turn. A folder stands for the files in it.
  void protect(const Paths& inputs);
  /// Every frame of each of its files, whether or not it is read.
  void protect(const v1::Rig& rig);

  /// Refuses an input, another output, a whole shot, and a result that someone has edited. Empty
  /// names are none.
  void claim(const Paths& outputs);
  /// The same, but for frames, whose edits a FrameStore deals with.
  void claim_frames(const Paths& outputs);
  /// Its report and its picture. A report is never written over a job.
  void claim_summaries(const SolveArguments& solve);
  /// For files that are there to be edited: refuses any that exists with other contents too.
  void claim_setup(const std::vector<formats::OutputFile>& files);

  /// Claims those that are not yet claimed, and writes all or none. Each file's record is then one
  /// of `records`, or else there is none.
  void store(std::vector<formats::OutputFile> files, std::vector<formats::OutputFile> records = {});
  /// Stores them, and tells the user.
  void write(std::vector<formats::OutputFile> files);

 private:
  /// Of a file, by whatever link or spelling it is reached.
  using Identity = std::pair<dev_t, ino_t>;

  [[nodiscard]] bool is_input(const std::filesystem::path& output);
  void identify_inputs(bool with_materials);

  // Looked at only once an output turns out to exist.
  Paths unopened_;
  std::vector<v1::File> sequences_;
  Paths unopened_for_materials_;
  std::set<Identity> inputs_;
  std::set<std::filesystem::path> claimed_names_;
  std::set<std::filesystem::path> claimed_places_;
};

}  // namespace sinew::cli
