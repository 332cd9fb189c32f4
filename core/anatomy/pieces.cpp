#include "core/anatomy/pieces.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/base/disjoint_sets.h"

namespace sinew {

Pieces find_pieces(const TriangleMesh& mesh, const std::vector<int>& groups) {
  std::vector<int> by_group(mesh.triangle_count());
  std::iota(by_group.begin(), by_group.end(), 0);
  std::ranges::stable_sort(by_group, {}, [&](int t) { return groups[t]; });
  DisjointSets joined(mesh.triangle_count());
  std::vector<int> latest(mesh.vertex_count(), -1);
  for (const int t : by_group) {
    for (const int vertex : mesh.triangles.col(t)) {
      if (latest[vertex] >= 0 && groups[latest[vertex]] == groups[t])
        joined.join(t, latest[vertex]);
      latest[vertex] = t;
    }
  }
  auto [labels, count] = joined.labels();
  Pieces pieces{std::vector<Piece>(count), std::move(labels)};
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    Piece& piece = pieces.all[pieces.of_triangle[t]];
    const double area = mesh.vector_area(t).norm();
    piece.triangles.push_back(t);
    piece.area += area;
    piece.centroid += area * mesh.centre(t);
    for (int k = 0; k < 3; ++k) piece.box.extend(mesh.corner(t, k));
  }
  for (Piece& piece : pieces.all)
    piece.centroid = piece.area > 0 ? Vec3(piece.centroid / piece.area) : Vec3(piece.box.center());
  return pieces;
}

// A Fibonacci lattice.
Positions sphere_directions(int count) {
  Positions directions(3, count);
  for (int k = 0; k < count; ++k) {
    const double y = 1 - (2 * k + 1.0) / count;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * k;
    const double across = std::sqrt(1 - y * y);
    directions.col(k) << across * std::sin(angle), y, across * std::cos(angle);
  }
  return directions;
}

}  // namespace sinew
