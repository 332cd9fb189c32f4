#include "core/solve/arap_solver.h"

#include "core/base/run_together.h"
#include "core/solve/laplacian.h"

namespace sinew {

ArapSolver::ArapSolver(const TriangleMesh& rest, const std::vector<bool>& held,
                       const std::vector<Entry<double>>& struts) {
  std::vector<Entry<double>> stiffness;
  std::vector<Entry<Vec3>> pulls;
  stiffness.reserve(9L * rest.triangle_count() + 4 * struts.size());
  pulls.reserve(9L * rest.triangle_count() + 4 * struts.size());
  for (int t = 0; t < rest.triangle_count(); ++t) {
    const auto vertex = rest.triangles.col(t);
    Vec3 weights = cotangent_weights(rest.corner(t, 0), rest.corner(t, 1), rest.corner(t, 2));
    if (weights.isZero(0)) weights.setConstant(1e-6);  // Keeps a sliver's vertices attached.
    for (int k = 0; k < 3; ++k) {
      const int next = (k + 1) % 3;
      const int last = (k + 2) % 3;
      stiffness.insert(stiffness.end(), {{vertex[k], vertex[k], weights[k] + weights[last]},
                                         {vertex[k], vertex[next], -weights[k]},
                                         {vertex[k], vertex[last], -weights[last]}});
      // The triangle lies in the cells of all three of its vertices, with a third in each.
      const Vec3 pull = weights[k] * (rest.corner(t, k) - rest.corner(t, next)) +
                        weights[last] * (rest.corner(t, k) - rest.corner(t, last));
      for (const int cell : vertex) pulls.push_back({cell, vertex[k], pull / 3});
    }
  }
  for (const auto& [a, b, weight] : struts) {
    add_spring(a, b, weight, stiffness);
    const Vec3 pull = weight / 2 * (rest.vertices.col(a) - rest.vertices.col(b));
    pulls.insert(pulls.end(), {{a, a, pull}, {a, b, -pull}, {b, a, pull}, {b, b, -pull}});
  }
  for (int v = 0; v < rest.vertex_count(); ++v) {
    if (held[v]) held_.push_back(v);
  }
  run_together([&] { solver_ = SparseSolver(stiffness, held); },
               [&] {
                 covariance_ = GradientOperator(rest.vertex_count(), pulls);
                 force_ = covariance_.transposed(rest.vertex_count());
               });
}

ArapSolver::State ArapSolver::start(const Positions& guess) {
  return {padded(guess), constant_field(Mat3::Identity(), static_cast<int>(guess.cols()))};
}

void ArapSolver::improve(State& state) const {
  covariance_.apply(state.positions, state.covariances);
  fit_rotations(state.covariances, state.rotations);
  place(state);
}

void ArapSolver::place(State& state) const {
  force_.apply(state.rotations, state.forces);
  for (const int vertex : held_) state.forces.col(vertex) = state.positions.col(vertex);
  solver_.solve(state.forces);
  state.positions.swap(state.forces);
}

void ArapSolver::respond(VectorField& forces) const {
  for (const int vertex : held_) forces.col(vertex).setZero();
  solver_.solve(forces);
}

std::size_t ArapSolver::byte_size() const {
  return covariance_.byte_size() + force_.byte_size() + solver_.byte_size();
}

}  // namespace sinew
