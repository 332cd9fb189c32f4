#pragma once

#include <span>
#include <vector>

#include "client/formats/fbx/mesh.h"

namespace sinew::formats::fbx {

/// As metallic-roughness materials. Textures that those have no place for become extras.
[[nodiscard]] std::vector<Material> read_materials(Document& document,
                                                   std::span<const UsedMaterial> used,
                                                   const Surfaces& surfaces);

}  // namespace sinew::formats::fbx
