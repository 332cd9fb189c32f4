#pragma once

#include <filesystem>
#include <vector>

#include "client/cpp/rig.h"
#include "client/formats/files.h"

// A job may hold uploads. Their arrays lie beside it in the folder "arrays", named by their hashes.
namespace sinew::job {

/// Adds those that `message` refers to. Throws InputError if one is missing or damaged.
void read_arrays(const google::protobuf::Message& message, const std::filesystem::path& job_file,
                 wire::Blobs& blobs);

/// The job's rig, with all its arrays.
[[nodiscard]] client::Rig with_arrays(const v1::Rig& rig, const std::filesystem::path& job_file);

[[nodiscard]] std::vector<formats::OutputFile> array_files(const client::Rig& rig,
                                                           const std::filesystem::path& folder);

}  // namespace sinew::job
