#pragma once

#include "core/solve/laplacian.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// Non-rigid ICP of a mesh that is already near a surface, with Laplacian smoothing of the moves.
/// The mesh keeps its layout, and ignores details, such as an ear, that it has no match for.
class Conformer {
 public:
  /// Details smaller than about a twentieth of `size` are ignored.
  Conformer(const TriangleMesh& rest, double size);

  /// `posed` holds the rest mesh's vertices in new places, at any scale.
  [[nodiscard]] Positions evaluate(const Positions& posed, const ClosestPointQuery& target) const;

  [[nodiscard]] std::size_t byte_size() const { return broad_.byte_size() + fine_.byte_size(); }

 private:
  TriangleMesh rest_;
  double size_per_edge_;
  LaplacianSmoother broad_;
  LaplacianSmoother fine_;
};

}  // namespace sinew
