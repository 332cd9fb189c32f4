#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/job/job.h"

namespace sinew::job {

/// What part of a job is to be read.
struct Needs {
  std::vector<std::string> outputs;  ///< None means all nodes.
  std::vector<double> frames;        ///< None means every sample.
  std::string units;                 ///< Those of Job.
  /// Beside it lie the arrays of the job's own uploads. Empty if the rig has them already.
  std::filesystem::path job_file;
  /// If not, each sample is read and hashed, and its arrays are dropped.
  bool keeps_samples = true;
};

/// As `upload_files`, but a sample that the frames do not read is left without a value, and its
/// file is not opened. Throws InputError too if a frame is far outside those of an input.
Inputs upload_needed(client::Rig& rig, const Needs& needs, formats::Warnings& warnings);

}  // namespace sinew::job
