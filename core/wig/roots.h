#pragma once

#include <string>
#include <vector>

#include "core/wig/head.h"

namespace sinew {

/// The points at which a layer of hair is attached to its head.
struct Roots {
  /// For curves, one per strand: its first point, or its last if it was drawn from tip to root.
  /// For hair cards, the vertices nearest the skin.
  std::vector<int> points;
  Positions positions;
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t byte_size() const {
    return points.size() * (sizeof(int) + sizeof(Vec3));
  }
};

/// Throws InputError if `hair` has no strands or faces, or is nowhere near `head`.
[[nodiscard]] Roots find_roots(const Geometry& hair, const Head& head);

}  // namespace sinew
