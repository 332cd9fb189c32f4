#pragma once

#include <array>
#include <span>
#include <vector>

namespace sinew {

/// The bounding volume hierarchy (BVH) behind NearestPoints. A node has sixteen boxes and a leaf
/// sixteen points, each as a structure of arrays, so that one is tested at once in SIMD lanes.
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

/// Merges the points nearest `query` into `found`, which is sorted by distance and keeps its size.
void find_nearest(const PointBvh<3>& bvh, const float* query, std::span<FoundPoint> found);
void find_nearest(const PointBvh<6>& bvh, const float* query, std::span<FoundPoint> found);

}  // namespace sinew
