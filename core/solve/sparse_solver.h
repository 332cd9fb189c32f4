#pragma once

#include <memory>
#include <vector>

#include "core/solve/fields.h"

namespace sinew {

/// Factors a sparse symmetric system once, by supernodal Cholesky. Each solve then takes all the
/// rows of a field as right-hand sides together.
class SparseSolver {
 public:
  SparseSolver() = default;

  /// `entries` lists both halves of the matrix, which must be positive definite on the unknowns
  /// that are not `held`. Throws SolveError otherwise.
  SparseSolver(const std::vector<Entry<double>>& entries, const std::vector<bool>& held);

  /// A held column comes in with its value, and is left alone. Any other comes in with its
  /// right-hand side, and leaves with the solution. The same bits at any thread count.
  void solve(Eigen::Map<VectorField> field) const;
  void solve(Eigen::Map<MatrixField> field) const;
  template <int kSize>
  void solve(Eigen::Matrix<double, kSize, Eigen::Dynamic>& field) const {
    solve(field.Map(field.data(), kSize, field.cols()));
  }

  [[nodiscard]] std::size_t byte_size() const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;  // None where there is nothing to solve for.
};

}  // namespace sinew
