#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/job/file_values.h"
#include "client/job/spaces.h"
#include "client/job/uploading.h"

namespace sinew::job {

/// The names of the nodes that give these outputs.
[[nodiscard]] std::vector<std::string> nodes_of_outputs(const v1::Rig& rig,
                                                        const std::vector<std::string>& outputs);

/// The names of the nodes that these outputs depend on.
[[nodiscard]] std::set<std::string> needed_nodes(const v1::Rig& rig,
                                                 const std::vector<std::string>& outputs);

/// Reads a rig's files, each in the space that it belongs in. Errors are InputErrors.
class JobFiles {
 public:
  /// Only the `needed` nodes must have readable files. Keeps a reference to `needs`.
  JobFiles(const v1::Rig& rig, const std::set<std::string>& needed, const Needs& needs,
           formats::Warnings& warnings);

  /// What the node becomes: its timing, and for a sequence the times of its samples.
  [[nodiscard]] v1::Upload upload_without_values(const std::string& node);

  /// Gives those samples of a sequence, by their numbers. Any other file is sample 0.
  void read(const std::string& node, const std::vector<int>& samples,
            const std::function<void(int, Value)>& take);

  /// Of the job's space, if anything says.
  [[nodiscard]] std::optional<double> meters_per_unit() const { return space_.meters_per_unit; }
  /// The rig's own, or else that of its first moving USD file.
  [[nodiscard]] std::optional<double> frames_per_second() const { return frames_per_second_; }
  /// This and the next are of all that have been read.
  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }
  [[nodiscard]] const std::map<std::string, Placement>& placements() const { return placements_; }

 private:
  struct Entry {
    v1::File file;
    Use use = Use::kPlain;
    v1::Upload upload;            // With no values.
    std::map<int, Value> opened;  // By sample, while they wait to be taken.
    std::optional<Space> own;
    Timing timing;
    std::optional<wire::FrameSpan> stage_frames;  // Of a USD file that moves.
  };

  void open(Entry& entry, const std::vector<int>& samples);
  void open_stage(Entry& entry, const std::vector<int>& samples);
  static void loop_within_stage(Entry& entry);
  Space own_space(Entry& entry);
  void check_rate(const Entry& entry);
  void require_same_space(const Entry& entry, const Value& frame) const;
  static double start_of(const Entry& entry);
  void place_clip(const Entry& entry, Character& character);
  /// The file that it belongs with, in the end. That may be itself.
  Entry& leader_of(Entry& entry);
  /// The set-up mesh's file, if the node belongs with a character and is part of its set-up.
  Entry* setup_mesh_of(const std::string& node);

  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> setup_meshes_;
  const std::vector<double>& frames_;
  formats::Warnings& warnings_;
  Space space_;
  bool has_own_rate_;
  bool has_characters_ = false;
  std::optional<double> frames_per_second_;
  std::vector<std::filesystem::path> paths_;
  std::map<std::string, Placement> placements_;
};

/// One file by itself, in its own space, with its unit as an attribute if that is known. A
/// clip starts at time 0.
[[nodiscard]] Value read_file_node(const v1::File& file, Use use, formats::Warnings& warnings,
                                   Timing* timing = nullptr);

}  // namespace sinew::job
