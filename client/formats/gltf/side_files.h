#pragma once

#include <filesystem>
#include <vector>

namespace sinew::formats::gltf {

/// The buffers and images that a file names. Throws InputError if its JSON cannot be read.
[[nodiscard]] std::vector<std::filesystem::path> side_files(const std::filesystem::path& path);

}  // namespace sinew::formats::gltf
