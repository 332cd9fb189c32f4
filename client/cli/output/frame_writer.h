#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/output/outputs.h"

namespace sinew::cli {

/// Turns frames into the files that a pattern names. A USD or Alembic file holds all the frames and
/// outputs that its name does not tell apart.
class FrameWriter {
 public:
  struct Options {
    std::string pattern;
    std::vector<std::string> outputs;
    std::vector<double> frames;
    std::string stitch;  ///< A USD layer to play the frames as value clips, if wanted.
    Labels labels;
    bool is_still = false;  ///< The pattern is then a plain name, whatever is in it.
    std::map<std::string, std::shared_ptr<const formats::Origin>> origins;  ///< By output.
  };

  /// Throws UsageError if the frames cannot be stitched.
  explicit FrameWriter(Options options);

  [[nodiscard]] auto& origins() { return options_.origins; }
  /// The order in which frames must be added.
  [[nodiscard]] const std::vector<double>& frames() const { return options_.frames; }
  [[nodiscard]] const std::string& stitch() const { return options_.stitch; }
  [[nodiscard]] bool is_still() const { return options_.is_still; }
  /// True if each file holds all frames, and so is whole only at the end.
  [[nodiscard]] bool gathers_frames() const { return gathers_frames_; }
  /// All that will be written. One that is listed twice would be written twice.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
  /// Those that hold this frame alone.
  [[nodiscard]] std::vector<std::filesystem::path> paths_of(double time) const;

  /// Returns the files that are now whole.
  [[nodiscard]] std::vector<formats::OutputFile> add(double time,
                                                     std::map<std::string, Value> values,
                                                     formats::Warnings& warnings);
  /// The files that hold all the frames that were added.
  [[nodiscard]] std::vector<formats::OutputFile> finish(formats::Warnings& warnings);

 private:
  [[nodiscard]] std::vector<std::filesystem::path> names_at(double time) const;
  [[nodiscard]] std::string path_of(const std::string& output, double time) const;

  Options options_;
  bool is_scene_;
  bool gathers_frames_;
  std::map<std::string, formats::FileWriter> scenes_;
};

}  // namespace sinew::cli
