#pragma once

#include <utility>
#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// Pairs of vertices that join a body's pieces, such as a mannequin's, into one. The pieces form a
/// spanning tree by their firmest contacts, so a hand is not joined to the hip that it rests on.
/// `size` is the square root of the body's area.
[[nodiscard]] std::vector<std::pair<int, int>> piece_links(const TriangleMesh& mesh, double size);

}  // namespace sinew
