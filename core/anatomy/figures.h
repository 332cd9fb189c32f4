#pragma once

#include <vector>

#include "core/anatomy/body.h"

namespace sinew {

/// Pieces that stand together, clear of all others. It may be a character or a thing beside one.
struct Standing {
  std::vector<int> pieces;
  Eigen::AlignedBox3d box;
  double area = 0;
};

/// Largest first. What is too small to be a character goes with the nearest that is not.
[[nodiscard]] std::vector<Standing> stand_apart(const Surface& surface,
                                                const std::vector<bool>& is_present);

}  // namespace sinew
