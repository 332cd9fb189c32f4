#pragma once

#include <array>
#include <vector>

namespace sinew {

struct TriangleMesh;

/// A bounding volume hierarchy (BVH) that finds the triangle nearest a point. A node has sixteen
/// boxes and a leaf sixteen triangles, each as a structure of arrays, so that one is tested at once
/// in SIMD lanes.
struct TriangleBvh {
  static constexpr int kWidth = 16;
  using Lanes = std::array<float, kWidth>;
  using Vectors = std::array<Lanes, 3>;

  struct alignas(64) Boxes {
    Vectors low;
    Vectors high;
  };
  struct alignas(64) Triangles {
    std::array<Vectors, 3> corners;
    Vectors normal;  ///< Unit, or zero for a triangle with no area.
    std::array<Lanes, 3> inverse_squared_edges;
  };

  TriangleBvh() = default;
  explicit TriangleBvh(const TriangleMesh& mesh);

  /// The index in the mesh of the triangle nearest (x, y, z), to float precision.
  [[nodiscard]] int nearest(double x, double y, double z) const;

  std::array<double, 3> centre{};
  double inverse_size = 1;
  std::vector<Triangles> leaves;
  /// Lane k of levels[0][n] bounds leaf 16n + k, and each further level bounds the one before.
  std::vector<std::vector<Boxes>> levels;
  std::vector<int> triangle_of_lane;
};

}  // namespace sinew
