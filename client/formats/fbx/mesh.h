#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/formats/fbx/surfaces.h"

namespace sinew::formats::fbx {

struct UsedMaterial {
  std::string label;
  const Object* material = nullptr;
  const Object* geometry = nullptr;  ///< The first that has it.
};

/// All `meshes` as one, at rest in the scene, with their attributes and the names of their parts.
[[nodiscard]] Geometry join_meshes(Document& document, std::span<const Instance> meshes,
                                   const Surfaces& surfaces, std::vector<UsedMaterial>& materials);

}  // namespace sinew::formats::fbx
