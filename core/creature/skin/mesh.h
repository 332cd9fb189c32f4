#pragma once

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/geometry/character.h"
#include "core/mesh/triangle_mesh.h"
#include "core/solve/fields.h"
#include "core/solve/kernels.h"

namespace sinew {

struct SkinScale;

constexpr int kSkinBlock = 512;  ///< Vertices or triangles in one parallel task.

/// Calls `body` for each vertex in parallel, and returns the most that it gives, or 0. All that it
/// calls is inlined, which Eigen's small vectors need.
template <class Body>
double largest_of_vertices(int count, const Body& body) {
  std::vector<double> of_block(count / kSkinBlock + 1);
  parallel_blocks(
      count, kSkinBlock, [&](int begin, int end) __attribute__((flatten)) {
        double largest = 0;
        for (int vertex = begin; vertex < end; ++vertex) largest = std::max(largest, body(vertex));
        of_block[begin / kSkinBlock] = largest;
      });
  return std::ranges::max(of_block);
}

/// Calls `body` for each vertex in parallel, with all that it calls inlined.
template <class Body>
void for_each_vertex(int count, const Body& body) {
  parallel_blocks(
      count, kSkinBlock, [&](int begin, int end) __attribute__((flatten)) {
        for (int vertex = begin; vertex < end; ++vertex) body(vertex);
      });
}

/// The welded surface that the skin is solved on, and its mapping to the user's mesh.
struct SkinMesh {
  /// Points that coincide stay apart if `character`, which may be null, moves them differently.
  SkinMesh(const Geometry& rest, const Character* character);

  [[nodiscard]] int count() const { return mesh.vertex_count(); }
  [[nodiscard]] bool is_sliver(int triangle) const;

  /// A vertex's row of the cotangent Laplacian, times `values`.
  [[nodiscard]] Vec3 laplacian_at(int vertex, const Positions& values) const {
    Vec3 sum = Vec3::Zero();
    for (int k = edges.starts[vertex]; k < edges.starts[vertex + 1]; ++k) {
      sum += edges.weights[k] * (values.col(vertex) - values.col(edges.columns[k]));
    }
    return sum;
  }

  /// The screened Poisson matrix that blurs over `radius`. `trust` weighs each vertex's own value.
  [[nodiscard]] std::vector<Entry<double>> blur_matrix(const Eigen::VectorXd& trust,
                                                       double radius) const;

  /// The user's mesh at `points`. Its own normals turn with the surface through `vertices`, so hard
  /// edges stay hard and seams stay smooth. `scale` takes those and `rotations` to the points'
  /// space.
  [[nodiscard]] Geometry posed(const Positions& points, const Positions& vertices,
                               const MatrixField& rotations, const SkinScale& scale) const;

  [[nodiscard]] std::size_t byte_size() const;

  Geometry given;
  TriangleMesh mesh;
  std::vector<int> vertex_of_point;  ///< -1 for a point that no triangle uses.
  std::vector<int> point_of_vertex;
  double size = 0;        ///< The longest side of its bounds.
  Eigen::VectorXd areas;  ///< Never zero.
  Positions normals;
  kernels::SparseRows edges;  ///< Each vertex's neighbours, with cotangent weights.
};

}  // namespace sinew
