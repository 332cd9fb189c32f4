#pragma once

#include <string>
#include <vector>

#include "core/wrap/character/limb_tree.h"

namespace sinew {

/// About the RMS radius of a head.
[[nodiscard]] inline double head_size(const Ball& skull) { return 1.4 * skull.radius; }

/// The parts of a character that are judged apart, such as its face and its left hand.
struct Regions {
  std::vector<std::string> names;
  std::vector<int> of_vertex;
};

/// Of these vertices of a character. `body` is its tree if it has limbs, and else null.
[[nodiscard]] Regions regions_of(const CharacterSurface& character, const LimbTree* body,
                                 const std::vector<int>& vertices);

}  // namespace sinew
