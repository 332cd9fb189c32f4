#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "client/cpp/rig.h"
#include "client/formats/formats.h"
#include "client/job/placement.h"
#include "sinew/v1/job.pb.h"

namespace sinew::job {

constexpr int kFormatVersion = 1;

/// The paths of its files come back joined to its own folder. Throws InputError, naming the line or
/// the field, for a file that is not a job, has an unknown field, or is of a newer format.
[[nodiscard]] v1::Job read_job(const std::filesystem::path& path);

/// Protobuf's JSON form, with the field names of the .proto files.
[[nodiscard]] std::string to_json(const google::protobuf::Message& message,
                                  bool with_defaults = false);

/// Applies NODE.PARAMETER=VALUE, in place of any keys that the parameter has. Throws InputError if
/// there is no such parameter, or it cannot take the value.
void set_parameter(v1::Rig& rig, const std::string& assignment);

struct Inputs {
  std::vector<std::filesystem::path> paths;
  std::optional<double> meters_per_unit;        ///< Of the job, if anything says.
  std::map<std::string, Placement> placements;  ///< By node.
};

/// Reads the files that the named outputs need, or all if none are named, and makes their nodes
/// uploads. A rig with no frame rate gets that of its first moving USD file. `units` are those of
/// Job. Throws InputError for a file that cannot be read.
Inputs upload_files(client::Rig& rig, const std::vector<std::string>& outputs,
                    formats::Warnings& warnings, const std::string& units = {});

}  // namespace sinew::job
