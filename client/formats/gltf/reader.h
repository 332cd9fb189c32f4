#pragma once

#include "client/formats/format.h"

namespace sinew::formats::gltf {

/// The default scene's faces, lines or points, placed by their nodes and default morph weights.
/// A skinned mesh is in its bind pose.
[[nodiscard]] Geometry read_still(const std::filesystem::path& path, Kind preferred,
                                  Warnings& warnings);

[[nodiscard]] Asset read_whole_asset(const Source& source, Warnings& warnings);

}  // namespace sinew::formats::gltf
