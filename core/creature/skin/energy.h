#pragma once

#include <numbers>
#include <vector>

#include "core/creature/skin/body.h"
#include "core/creature/skin/membrane_kernel.h"
#include "core/solve/sparse_solver.h"

namespace sinew {

/// In radians per second: how fast skin of unit mass rings on fat of unit stiffness. Its square is
/// the unit of every stiffness.
constexpr double kFatFrequency = 2 * std::numbers::pi * 10;

/// The constant matrix of one solver.
struct SkinSystem {
  Eigen::VectorXd inertia;  ///< Per vertex: the stiffness of the inertial term.
  Eigen::VectorXd anchors;  ///< Per vertex: inertia, plus the springs of its fat and its driver.
  SparseSolver solver;
};

/// What stays the same through the iterations of one frame or substep.
struct SkinLoads {
  Positions forces;
  Positions curvatures;  ///< The Laplacian of the rest shape, turned with the skin.
};

/// The fat's springs, the membrane and its bending, as projective dynamics minimises them.
class SkinEnergy {
 public:
  explicit SkinEnergy(const SkinBody& body);

  /// `steps_per_second` is 0 for the static solver.
  [[nodiscard]] SkinSystem factor(const SkinBody& body, double steps_per_second) const;

  /// `predicted` is where inertia alone would take the vertices.
  [[nodiscard]] SkinLoads loads(const SkinBody& body, const SkinSystem& system,
                                const CarriedSkin& carried, const Positions& predicted) const;

  /// One local step and one global solve. `pushes` are the contacts' outward forces divided by the
  /// anchors' stiffness. Returns the longest move.
  double iterate(const SkinBody& body, const SkinSystem& system, const CarriedSkin& carried,
                 const SkinLoads& loads, const Eigen::VectorXd& pushes, Positions& vertices) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  void add_patch(const SkinBody& body, int triangle);
  void assign_slots(int vertex_count);
  /// A column for each slot.
  [[nodiscard]] Positions membrane_forces(const Positions& vertices, double scale) const;

  std::vector<membrane::Patches> patches_;  // The triangles that have a free corner.
  // Each block of them adds its forces up in slots of its own, one for each vertex that it has. So
  // no two threads share a sum, and its order is fixed.
  std::vector<int> block_slot_starts_ = {0};
  std::vector<int> slot_starts_;  // Where each vertex's range in `slots_` starts.
  std::vector<int> slots_;        // The slots of each vertex in turn.
  Eigen::VectorXd bending_;       // Zero where it moves no free vertex.
  Positions rest_curvatures_;
};

}  // namespace sinew
