// SparseSolver, with Eigen's SimplicialLDLT.

#include <Eigen/SparseCholesky>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/solve/sparse_solver.h"

namespace sinew {

struct SparseSolver::Tables {
  /// Eigen solves for one right-hand side at a time, so each gets a task, and padding is skipped.
  template <class Field>
  void solve_rows(Eigen::Map<Field>& field) const {
    for (int column = 0; column < held.cols(); ++column) {
      for (Eigen::SparseMatrix<double>::InnerIterator entry(held, column); entry; ++entry)
        field.col(entry.index()) -= entry.value() * field.col(column);
    }
    // Whole columns, so that no two threads write to one cache line.
    Eigen::MatrixXd sides = field(Eigen::all, columns).transpose();
    parallel_for(Field::RowsAtCompileTime, 1, [&](int k) {
      auto side = sides.col(k);
      if (side.isZero(0)) return;
      factor.matrixL().solveInPlace(side);
      side.array() *= inverse_diagonal;
      factor.matrixU().solveInPlace(side);
    });
    field(Eigen::all, columns) = sides.transpose();
  }

  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factor;
  Eigen::ArrayXd inverse_diagonal;
  std::vector<int> columns;          // The field's column for each of the factor's.
  Eigen::SparseMatrix<double> held;  // What held values add to the right-hand side.
};

SparseSolver::SparseSolver(const std::vector<Entry<double>>& entries,
                           const std::vector<bool>& held) {
  std::vector<int> unknown_of(held.size(), -1);
  int count = 0;
  for (int column = 0; column < std::ssize(held); ++column) {
    if (!held[column]) unknown_of[column] = count++;
  }
  if (count == 0) return;
  std::vector<Eigen::Triplet<double>> lower;
  std::vector<Eigen::Triplet<double>> from_held;
  lower.reserve(entries.size());
  for (const auto& [row, column, weight] : entries) {
    if (held[row]) continue;
    if (held[column]) {
      from_held.emplace_back(row, column, weight);
    } else if (row >= column) {
      lower.emplace_back(unknown_of[row], unknown_of[column], weight);
    }
  }
  const auto tables = std::make_shared<Tables>();
  tables->held.resize(std::ssize(held), std::ssize(held));
  tables->held.setFromTriplets(from_held.begin(), from_held.end());
  Eigen::SparseMatrix<double> matrix(count, count);
  matrix.setFromTriplets(lower.begin(), lower.end());
  if (tables->factor.compute(matrix).info() != Eigen::Success)
    throw SolveError("A linear system could not be factored.");
  tables->inverse_diagonal = tables->factor.vectorD().cwiseInverse();
  tables->columns.resize(count);
  for (int column = 0; column < std::ssize(held); ++column) {
    if (!held[column])
      tables->columns[tables->factor.permutationP().indices()[unknown_of[column]]] = column;
  }
  tables_ = tables;
}

void SparseSolver::solve(Eigen::Map<VectorField> field) const {
  if (tables_) tables_->solve_rows(field);
}

void SparseSolver::solve(Eigen::Map<MatrixField> field) const {
  if (tables_) tables_->solve_rows(field);
}

std::size_t SparseSolver::byte_size() const {
  if (!tables_) return 0;
  return (sizeof(double) + sizeof(int)) * tables_->factor.matrixL().nestedExpression().nonZeros();
}

}  // namespace sinew
