#pragma once

#include <vector>

#include "core/anatomy/anatomy.h"

namespace sinew {

/// The vertices that line a cavity of the head, such as a mouth bag, an eye socket or a nostril,
/// and those that lie inside or under another piece. They are found by ambient occlusion.
[[nodiscard]] std::vector<int> hidden_vertices(const TriangleMesh& body, const Ball& skull);

}  // namespace sinew
