#pragma once

#include <memory>
#include <optional>

#include "core/geometry/character.h"

namespace sinew {

/// A rigged character, to whose skeleton hair can be bound.
///
/// Hair takes the weights and morphs of the skin under its root, so a beard follows the jaw, and
/// fur the limbs. Where it leaves the head to lie on the neck and trunk, it blends to their
/// weights.
class Wearer {
 public:
  /// `anatomy` is that of the character's mesh (see anatomy/stored.h), as it is at `seconds` in the
  /// clip or else in its bind pose. Throws InputError if it is neither.
  Wearer(Character character, const Geometry& anatomy, std::optional<double> seconds = {});

  /// `hair` is curves or cards on the anatomy. The result has the character's joints, morphs and
  /// channels, by number, and the hair in its bind pose, with four influences for each point. Safe
  /// to call concurrently; the same bits at any thread count.
  [[nodiscard]] Character bind(const Geometry& hair) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace sinew
