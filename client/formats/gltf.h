#pragma once

#include "client/formats/formats.h"
#include "core/geometry/character.h"

// glTF 2.0, as .gltf, .glb or .vrm. Points keep the file's count and order, and are never welded.
// Buffers are read only from the file's own folder or below it.
namespace sinew::formats {

/// The default scene's nodes as joints, its meshes as one in their bind pose, and one clip. `clip`
/// is a name, in any case if that is unambiguous, or a number from 0; empty means the first.
/// A mesh with no skin follows its node: see Character::is_skinned. Throws InputError, naming the
/// file and the element, if it is damaged, or has no such clip.
[[nodiscard]] Character read_character(const std::filesystem::path& path, const std::string& clip,
                                       Warnings& warnings);

/// The bytes of a .glb. Polygons become triangles, and a point whose corners differ in an attribute
/// is repeated after the others. A clip that starts before time 0 is moved to start there.
[[nodiscard]] std::string encode_character(const Character& character);

}  // namespace sinew::formats
