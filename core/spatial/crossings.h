#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

struct Crossings {
  std::int64_t triangle_pairs = 0;
  int group_pairs = 0;
  Positions places;  ///< A shared point for each of up to 1,000 pairs, in a fixed order.

  [[nodiscard]] std::size_t byte_size() const {
    return sizeof(Crossings) + sizeof(double) * places.size();
  }
};

/// Pairs of triangles of different groups that touch or cross, exactly for the points as given.
/// `group_of_face` has one number per face of `mesh`. Polygons are split as fans from their first
/// corner, nothing is welded, and triangles without area are skipped. Stays fast on stacks of
/// close, almost parallel sheets; each pair found costs time. The same at any thread count.
/// Throws InputError if the mesh is invalid or the groups do not match it.
[[nodiscard]] Crossings count_crossings(const Geometry& mesh,
                                        const std::vector<std::int32_t>& group_of_face,
                                        const std::stop_token& stop = {});

}  // namespace sinew
