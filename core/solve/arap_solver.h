#pragma once

#include <vector>

#include "core/mesh/triangle_mesh.h"
#include "core/solve/gradient_operator.h"
#include "core/solve/sparse_solver.h"

namespace sinew {

/// Deforms a surface as rigidly as possible (ARAP) while some of its vertices are held: Sorkine and
/// Alexa, 2007, with the spokes-and-rims cells that converge on any triangles.
class ArapSolver {
 public:
  ArapSolver() = default;

  /// Factors the system. Every piece of `rest` needs a held vertex. `struts` are extra springs,
  /// such as between the two walls of a shell; a mesh edge has a weight near 0.6.
  ArapSolver(const TriangleMesh& rest, const std::vector<bool>& held,
             const std::vector<Entry<double>>& struts = {});

  struct State {
    VectorField positions;  ///< The current guess, with the held vertices in their places.
    MatrixField rotations;
    MatrixField covariances;  ///< Scratch.
    VectorField forces;       ///< Scratch.
  };
  [[nodiscard]] static State start(const Positions& guess);

  /// The global step: solves for the free positions, with the rotations as they stand.
  void place(State& state) const;

  /// One local-global iteration: fits each vertex's rotation, then places the vertices. It never
  /// raises the energy.
  void improve(State& state) const;

  /// Turns forces on the vertices into the moves that they cause while no cell turns.
  void respond(VectorField& forces) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  std::vector<int> held_;
  GradientOperator covariance_;
  GradientOperator force_;
  SparseSolver solver_;
};

}  // namespace sinew
