#pragma once

#include <map>
#include <span>
#include <vector>

#include "client/formats/assimp/exchange.h"
#include "client/formats/fbx/instances.h"

namespace sinew::formats::fbx {

/// What assimp makes of the meshes' normals, UVs and colours, and of their materials.
struct Surfaces {
  struct Shading {
    assimp::Material values;
    std::vector<const Object*> maps;  ///< The Texture behind each of its maps, or null.
  };

  std::map<const Object*, assimp::Mesh> meshes;  ///< By their Geometry.
  std::map<const Object*, Shading> materials;
};

/// assimp is given only these, with no hierarchy, deformers or takes. It then keeps each mesh
/// whole, with its corners in the file's order.
[[nodiscard]] Surfaces read_surfaces(Document& document, std::span<const Instance> meshes);

/// A mesh's layers of one type, such as "LayerElementUV", that have any values.
[[nodiscard]] std::vector<const Record*> layers_of(const Object& geometry, std::string_view type,
                                                   std::string_view values);

}  // namespace sinew::formats::fbx
