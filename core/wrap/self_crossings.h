#pragma once

#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

struct SelfCrossing {
  int first;  ///< The lower-numbered triangle.
  int second;
  Vec3 place;
};

/// The pairs of triangles that touch or cross, and share no vertex. A triangle is listed with only
/// a few later ones, so a crumpled mesh costs no more than a smooth one.
[[nodiscard]] std::vector<SelfCrossing> self_crossings(const TriangleMesh& mesh);

}  // namespace sinew
