#pragma once

#include <optional>
#include <vector>

#include "core/wrap/character/limb_tree.h"

namespace sinew {

struct LimbPair {
  const Extremity* from;
  const Extremity* to;
  /// Of their digits. Empty unless both have at least three.
  std::vector<std::pair<const Extremity*, const Extremity*>> digits;
  std::optional<Mat3> hand_turn;  ///< As the digits give it.
};

/// Whether the tree is that of a body, and not of a head with ears or horns.
[[nodiscard]] bool has_limbs(const LimbTree& tree);

/// Pairs limbs by where they leave the trunk, and digits by where they leave the hand. `turn`
/// roughly takes the source's trunk to the target's, and `landmarks` overrule all else.
[[nodiscard]] std::vector<LimbPair> pair_limbs(const LimbTree& source, const LimbTree& target,
                                               const Mat3& turn, const PointPairs& landmarks);

/// From -1 for a limb on the right to 1 for one on the left.
[[nodiscard]] double side_of(const LimbTree& tree, const Extremity& limb, const Vec3& left);

}  // namespace sinew
