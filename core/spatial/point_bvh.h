#pragma once

#include <array>
#include <span>
#include <vector>

namespace sinew {

/// What NearestPoints searches. Boxes and points are stored sixteen abreast, so that a whole node
/// or leaf is tested in SIMD lanes.
template <int kDimensions>
struct PointBvh {
  static constexpr int kWidth = 16;
  using Vectors = std::array<std::array<float, kWidth>, kDimensions>;

  struct alignas(64) Boxes {
    Vectors low;
    Vectors high;
  };
  struct alignas(64) Leaf {
    Vectors points;  ///< Infinite in a lane that has none.
    std::array<int, kWidth> numbers;
  };

  std::vector<Leaf> leaves;
  /// Lane k of levels[0][n] bounds leaf 16n + k, and each further level bounds the one before.
  std::vector<std::vector<Boxes>> levels;
};

struct FoundPoint {
  float squared_distance;
  int number;
};

/// Keeps in `found`, which is sorted, the nearest of what it held and the points of the tree.
void find_nearest(const PointBvh<3>& tree, const float* query, std::span<FoundPoint> found);
void find_nearest(const PointBvh<6>& tree, const float* query, std::span<FoundPoint> found);

}  // namespace sinew
