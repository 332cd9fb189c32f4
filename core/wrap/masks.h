#pragma once

#include <string>
#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// How masked each corner of each triangle of `cleaned` is, from 0 to 1. It is masked if its face
/// lies on `faces`, which may be null, or has a group, object or material in `names`, or by the
/// value there of a point attribute in `names`. Throws InputError for a name that means nothing,
/// or for `faces` that lie elsewhere.
[[nodiscard]] Eigen::Matrix3Xd masked_corners(const Geometry& mesh, const CleanMesh& cleaned,
                                              const Geometry* faces,
                                              const std::vector<std::string>& names = {});

}  // namespace sinew
