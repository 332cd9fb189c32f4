#pragma once

#include "core/wig/head.h"

namespace sinew {

/// How far down from the centre of the skull a position is, in radii of the skull.
[[nodiscard]] double depth_under_skull(const Head& head, const Vec3& position);

/// How long hair should be on another body, so that it ends at the same part of the trunk.
class BodyScale {
 public:
  /// Leaves every length as it is.
  BodyScale() = default;
  /// `head_map` takes the source's scalp to the target's. Keeps a reference to `source`.
  BodyScale(const Head& source, const Head& target, const Similarity& head_map);

  /// What the length of hair at a place on the source is multiplied by, beyond the head's own
  /// scale. It is 1 above the nape.
  [[nodiscard]] double operator()(const Vec3& position) const;

 private:
  const Head* source_ = nullptr;
  double power_ = 1;
};

}  // namespace sinew
