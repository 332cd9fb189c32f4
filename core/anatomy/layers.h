#pragma once

#include "core/anatomy/body.h"

// Tells the skin of a head from the hair and hats that lie over it.
namespace sinew {

struct HeadLayers {
  Ball skull;  ///< Within the skin.
  /// Of each piece: skin, hair or headwear if it is one of the head's layers.
  std::vector<std::optional<Role>> roles;
  /// The inner wall of hair or a hood that serves as skin. A wig would otherwise be put under it.
  std::vector<int> lining;
  bool has_scalp = true;  ///< If not, it is the open stump of a neck, or a mask.
};

/// `blob` is the largest ball in the head with all that it wears. Only `is_present` pieces count.
[[nodiscard]] HeadLayers peel_head(const Surface& surface, const std::vector<bool>& is_present,
                                   const Ball& blob);

}  // namespace sinew
