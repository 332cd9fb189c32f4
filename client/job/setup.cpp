#include "client/job/setup.h"

#include "client/job/job.h"

namespace sinew::job {

v1::Input Setup::add(const std::string& node, const std::string& file, Value value) {
  add_file(rig, node, file);
  files[file] = std::move(value);
  return client::input(node);
}

v1::Job Setup::job() const {
  v1::Job job;
  job.set_format_version(kFormatVersion);
  job.set_frames(frames);
  *job.mutable_rig() = rig.message;
  job.mutable_checks()->Assign(checks.begin(), checks.end());
  job.mutable_report_checks()->Assign(report_checks.begin(), report_checks.end());
  return job;
}

v1::File& add_file(client::Rig& rig, const std::string& name, const std::string& path,
                   v1::Geometry::Kind kind) {
  v1::File& file = *rig.node(name).mutable_file();
  file.set_path(path);
  file.set_kind(kind);
  return file;
}

void add_track(v1::Node& node, const std::string& parameter, const Keys& keys,
               v1::Track::Interpolation interpolation) {
  v1::Track& track = *node.add_tracks();
  track.set_parameter(parameter);
  track.set_interpolation(interpolation);
  for (const auto& [frame, value] : keys) {
    v1::Track::Key& key = *track.add_keys();
    key.set_time(frame);
    key.set_value(value);
  }
}

}  // namespace sinew::job
