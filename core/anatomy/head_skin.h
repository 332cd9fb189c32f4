#pragma once

#include <vector>

#include "core/anatomy/anatomy.h"

namespace sinew {

/// The triangles of the surface that has the scalp and the face, with whatever is of one piece with
/// it. They rise. None if no face of the mesh has the role of skin.
[[nodiscard]] std::vector<int> head_skin(const CleanMesh& cleaned, const std::vector<Role>& roles,
                                         const Skull& skull);

}  // namespace sinew
