#pragma once

#include <filesystem>
#include <vector>

namespace sinew::formats {

/// The files that these name in turn: the layers, clips and textures of USD, in any variant; the
/// buffers and images of glTF; the materials of OBJ, and their maps. A file that is missing or
/// damaged names none.
[[nodiscard]] std::vector<std::filesystem::path> dependencies_of(
    const std::vector<std::filesystem::path>& files);

}  // namespace sinew::formats
