#pragma once

#include <filesystem>
#include <vector>

#include "client/cpp/rig.h"
#include "client/formats/files.h"

// A job may hold uploads. Their arrays lie beside it in the folder "arrays", named by their hashes.
namespace sinew::job {

/// The job's rig, with those arrays. Throws InputError if one is missing or damaged.
[[nodiscard]] client::Rig with_arrays(const v1::Rig& rig, const std::filesystem::path& job_file);

[[nodiscard]] std::vector<formats::OutputFile> array_files(const client::Rig& rig,
                                                           const std::filesystem::path& folder);

}  // namespace sinew::job
