#pragma once

#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// A mesh on about a quarter of another's vertices. They merge along edges, not through space, so
/// that lips stay apart and fine regions stay finer than the rest. It need not be manifold.
class Coarsening {
 public:
  explicit Coarsening(const TriangleMesh& fine);

  /// Has no triangles if the fine mesh is all scraps.
  [[nodiscard]] const TriangleMesh& mesh() const { return mesh_; }

  /// The fine vertex that each coarse one is.
  [[nodiscard]] const std::vector<int>& kept() const { return kept_; }

  /// The coarse vertex that each fine one merged into, or -1 where a whole piece has merged away.
  [[nodiscard]] const std::vector<int>& coarse_of_fine() const { return coarse_of_fine_; }

  /// Spreads moves of the coarse vertices smoothly over the fine ones.
  [[nodiscard]] Positions spread(const Positions& moves) const;

 private:
  TriangleMesh mesh_;
  std::vector<int> kept_;
  std::vector<int> coarse_of_fine_;
  std::vector<std::vector<int>> neighbours_;
};

}  // namespace sinew
