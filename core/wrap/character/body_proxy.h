#pragma once

#include <vector>

#include "core/wrap/character/character_surface.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {

/// A character's body as one connected graph, which is neither very coarse nor very dense.
struct BodyProxy {
  explicit BodyProxy(const CharacterSurface& character);

  /// Geodesic distances by fast marching, so that the direction of the edges hardly matters.
  [[nodiscard]] Eigen::VectorXd distances_from(int start) const;

  [[nodiscard]] int count() const { return mesh.vertex_count(); }
  [[nodiscard]] Vec3 at(int vertex) const { return mesh.vertices.col(vertex); }

  TriangleMesh mesh;
  NeighbourLists neighbours;  ///< Along edges, and across the joints between pieces.
  Positions normals;
  Eigen::VectorXd areas;
  std::vector<bool> is_open;  ///< Neither hidden nor masked.
  /// The vertex that stands for each of the character's, or -1 for one that is not of the body.
  std::vector<int> of_vertex;
};

}  // namespace sinew
