#pragma once

#include <vector>

#include "core/solve/fields.h"
#include "core/solve/kernels.h"

namespace sinew {

/// Factors a sparse symmetric system once, then solves it for all rows of a field in one sweep.
class SparseSolver {
 public:
  SparseSolver() = default;

  /// `entries` lists both halves of the matrix, which must be positive definite on the unknowns
  /// that are not `held`. Throws SolveError otherwise.
  SparseSolver(const std::vector<Entry<double>>& entries, const std::vector<bool>& held);

  /// A held column comes in with its value, and is left alone. Any other comes in with its
  /// right-hand side, and leaves with the solution. The same bits at any thread count.
  void solve(VectorField& field) const { solve(4, field.data()); }
  void solve(MatrixField& field) const { solve(12, field.data()); }

  [[nodiscard]] std::size_t byte_size() const;

 private:
  /// One triangular solve, its rows stored in the order in which they run.
  struct Sweep {
    kernels::SparseRows rows;
    std::vector<int> targets;
    std::vector<double> scales;
  };

  void solve(int width, double* values) const;

  Sweep forward_;
  Sweep backward_;
  /// Ranges of `forward_` rows that do not depend on one another. The rows after them need all.
  std::vector<int> branch_starts_ = {0};
};

}  // namespace sinew
