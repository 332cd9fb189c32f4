#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/job/file_values.h"
#include "client/job/spaces.h"

namespace sinew::job {

/// Reads a rig's files, each in the space that it belongs in. Errors are InputErrors.
class JobFiles {
 public:
  /// `units` are those of Job. Only the `needed` nodes must have readable files.
  JobFiles(const v1::Rig& rig, const std::set<std::string>& needed, const std::string& units,
           formats::Warnings& warnings);

  /// Gives a sequence frame by frame, by rising time, and any other file once, with no time.
  void read(const std::string& node, const std::function<void(std::optional<double>, Value)>& take);

  /// Of the job's space, if anything says.
  [[nodiscard]] std::optional<double> meters_per_unit() const { return space_.meters_per_unit; }
  /// All that have been read.
  [[nodiscard]] const std::vector<std::filesystem::path>& paths() const { return paths_; }

 private:
  struct Entry {
    v1::File file;
    Use use = Use::kPlain;
    std::vector<double> times;
    std::vector<Value> opened;  // Its first frames, while they wait to be taken.
    std::optional<Space> own;
  };

  Value read_one(const Entry& entry, const std::string& path);
  Space own_space(Entry& entry);
  /// The file that it belongs with, in the end. That may be itself.
  Entry& leader_of(Entry& entry);

  std::map<std::string, Entry> entries_;
  formats::Warnings& warnings_;
  Space space_;
  std::vector<std::filesystem::path> paths_;
};

/// One file by itself, in its own space, with its unit as an attribute if that is known.
[[nodiscard]] Value read_file_node(const v1::File& file, Use use, formats::Warnings& warnings);

}  // namespace sinew::job
