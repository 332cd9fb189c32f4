#pragma once

#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// Triangles that are joined by their vertices.
struct Piece {
  std::vector<int> triangles;
  double area = 0;
  Vec3 centroid = Vec3::Zero();
  Eigen::AlignedBox3d box;

  [[nodiscard]] double size() const { return box.diagonal().norm(); }
};

struct Pieces {
  std::vector<Piece> all;
  std::vector<int> of_triangle;
};

/// Triangles of different `groups` are never in one piece.
[[nodiscard]] Pieces find_pieces(const TriangleMesh& mesh, const std::vector<int>& groups);

/// `count` directions, evenly spread, from the top down.
[[nodiscard]] Positions sphere_directions(int count);

}  // namespace sinew
