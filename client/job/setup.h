#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/rig.h"
#include "sinew/v1/job.pb.h"

namespace sinew::job {

/// A job in the making, with the files that belong in its folder.
struct Setup {
  client::Rig rig;
  std::string frames;
  std::vector<std::string> checks;
  std::vector<std::string> report_checks;
  std::map<std::string, Value> files;  ///< By their paths within the folder.

  /// Adds a file, and a node that reads it.
  v1::Input add(const std::string& node, const std::string& file, Value value);

  [[nodiscard]] v1::Job job() const;
};

/// Makes the node of that name a file.
v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind = v1::Geometry::KIND_UNSPECIFIED);

/// Pairs of a frame and a value.
using Keys = std::vector<std::pair<double, double>>;

void add_track(v1::Node& node, const std::string& parameter, const Keys& keys,
               v1::Track::Interpolation interpolation = v1::Track::INTERPOLATION_SMOOTH);

}  // namespace sinew::job
