#pragma once

#include <optional>

#include "core/wig/head.h"

namespace sinew {

/// Presses hair down into the room between a head and what it wears on top.
class Tucker {
 public:
  /// Keeps a reference to `head`.
  explicit Tucker(const Head& head);

  /// Hair that is not under headwear stays where it is.
  [[nodiscard]] Geometry apply(const Geometry& hair) const;

 private:
  [[nodiscard]] Vec3 tucked(const Vec3& position) const;

  const Head& head_;
  std::optional<RayCaster> headwear_;
};

}  // namespace sinew
