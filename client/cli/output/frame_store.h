#pragma once

#include <functional>
#include <optional>

#include "client/cli/output/frame_writer.h"
#include "client/cli/output/guard.h"
#include "client/cli/output/records.h"

namespace sinew::cli {

/// Puts frames on disk among those that are there. A file that someone has edited stays, and a file
/// of many frames gains the new ones. A still has no record, and is left to the guard.
class FrameStore {
 public:
  struct Options {
    std::string setup;  ///< A hash of what decides all the frames.
    /// A hash of all that decides one frame, given the version of its solver.
    std::function<std::string(double time, const std::string& version)> recipe;
    std::string version;  ///< Of the solver that would make the frames now.
    bool resumes = false;
    bool is_part = false;  ///< The frames were picked from a shot, which may have others.
  };

  /// Claims the writer's files, and keeps references to both. Throws UsageError if they could not
  /// be written without a loss.
  FrameStore(Guard& guard, const FrameWriter& writer, Options options);

  /// The frames that need no solve, without their outputs.
  [[nodiscard]] std::map<double, client::Frame> kept_frames() const;

  /// Stores one frame's own files, of which there may be none. The frame gains a warning for each
  /// edit that stays in place of its result. Returns the paths that were written.
  Guard::Paths add(client::Frame& frame, std::vector<formats::OutputFile> files);

  /// Stores the files that hold all the frames that were added, and the stitched layer.
  Guard::Paths finish(std::vector<formats::OutputFile> shots, formats::Warnings& warnings);

 private:
  using Frames = std::map<double, Record::Frame>;

  [[nodiscard]] std::optional<client::Frame> kept_frame(
      double time, const std::map<std::filesystem::path, Examined>& files) const;
  [[nodiscard]] static bool holds_all(const Record& record, const Frames& frames);
  [[nodiscard]] static Frames with_kept(Frames frames, const Examined& old,
                                        const std::vector<double>& times);
  [[nodiscard]] std::string setup_of(const std::filesystem::path& path) const;
  [[nodiscard]] Frames wanted_frames() const;
  [[nodiscard]] Frames stitched_frames() const;
  [[nodiscard]] std::vector<double> frames_to_keep(const std::filesystem::path& path,
                                                   const Examined& old, const Frames& added) const;
  /// Returns the paths of `files`.
  Guard::Paths store_files(std::vector<formats::OutputFile> files,
                           std::vector<formats::OutputFile> records);
  // Each returns false if the file that is there stays as it is.
  bool store_shot(formats::OutputFile shot, formats::Warnings& warnings);
  bool store_stitched_layer(formats::Warnings& warnings);
  void store_whole(formats::OutputFile file, const Examined& old, Frames frames,
                   formats::Warnings& warnings);

  Guard& guard_;
  const FrameWriter& writer_;
  Options options_;
  std::map<std::filesystem::path, Examined>
      shots_;     // The files of many frames, as they were found.
  Frames added_;  // Those that wait for such files.
};

}  // namespace sinew::cli
