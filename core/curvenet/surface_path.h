#pragma once

#include <array>
#include <compare>
#include <vector>

#include "core/spatial/closest_point.h"

namespace sinew {

/// A place on a mesh, rounded to a fine grid of barycentric coordinates. Rounding snaps what is
/// nearly on a vertex or an edge onto it, and lets places be compared exactly.
struct Site {
  static constexpr int kSteps = 1024;

  std::array<int, 3> vertices = {-1, -1, -1};  ///< Rising, and -1 past the last one used.
  std::array<int, 3> weights = {0, 0, 0};      ///< They sum to kSteps.

  Site() = default;
  Site(const Eigen::Vector3i& triangle, const Vec3& barycentric);

  /// 1 on a vertex, 2 on an edge, 3 inside a triangle.
  [[nodiscard]] int size() const { return vertices[2] >= 0 ? 3 : vertices[1] >= 0 ? 2 : 1; }
  [[nodiscard]] int weight_of(int vertex) const;
  [[nodiscard]] bool lies_in(const Eigen::Vector3i& triangle) const;
  [[nodiscard]] Vec3 position(const Positions& mesh_vertices) const;

  auto operator<=>(const Site&) const = default;
};

/// Joins nearby sites by an approximate geodesic, through the triangles under their chord.
class PathFinder {
 public:
  /// Keeps a reference to `mesh`.
  explicit PathFinder(const TriangleMesh& mesh);

  [[nodiscard]] std::vector<int> triangles_at(const Site& site) const;

  /// The straightest run of sites from `from` to `to`, both included, in which each two neighbours
  /// share a triangle. Empty if a hole or a gap lies between them.
  [[nodiscard]] std::vector<Site> path(const Site& from, const Site& to) const;

 private:
  const TriangleMesh& mesh_;
  std::vector<int> twins_;
  std::vector<int> fan_starts_;
  std::vector<int> fans_;
};

}  // namespace sinew
