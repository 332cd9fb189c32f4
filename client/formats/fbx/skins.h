#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/formats/fbx/instances.h"
#include "client/formats/fbx/skeleton.h"

namespace sinew::formats::fbx {

/// Binds a skinned mesh: gives it its place at rest and its influences, and its joints their bind
/// matrices. Does nothing to any other. With `is_carried`, the skin also moves with the mesh's
/// node.
void read_skin(Document& document, Skeleton& skeleton, Instance& mesh, bool is_carried);

/// Gives the character, which has the points of all `meshes`, their influences and weights.
void gather_weights(Document& document, std::span<const Instance> meshes, Character& character);

/// How far, at most, Sinew's linear blending puts a point from where the file's dual quaternions
/// would, over the clip and as a share of the character's size.
[[nodiscard]] double dual_quaternion_error(const Character& character,
                                           std::span<const Instance> meshes);

}  // namespace sinew::formats::fbx
