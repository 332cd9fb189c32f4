#include "core/solve/sparse_solver.h"

#include "core/base/parallel.h"
#include "core/solve/cholesky.h"

namespace sinew {
namespace {

/// The matrix among the unknowns, with its repeated entries summed.
Eigen::SparseMatrix<double> matrix_of_unknowns(const std::vector<Entry<double>>& entries,
                                               const std::vector<int>& unknown_of, int count) {
  const auto is_lower = [&](const Entry<double>& entry) {
    return entry.row >= entry.column && unknown_of[entry.row] >= 0 && unknown_of[entry.column] >= 0;
  };
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(std::ranges::count_if(entries, is_lower));
  for (const Entry<double>& entry : entries) {
    if (is_lower(entry))
      triplets.emplace_back(unknown_of[entry.row], unknown_of[entry.column], entry.weight);
  }
  Eigen::SparseMatrix<double> lower(count, count);
  lower.setFromTriplets(triplets.begin(), triplets.end());
  return lower.selfadjointView<Eigen::Lower>();
}

std::vector<Entry<double>> summed_held_entries(const std::vector<Entry<double>>& entries,
                                               const std::vector<bool>& held) {
  std::vector<Eigen::Triplet<double>> triplets;
  for (const auto& [row, column, weight] : entries) {
    if (held[column] && !held[row]) triplets.emplace_back(row, column, weight);
  }
  Eigen::SparseMatrix<double> matrix(std::ssize(held), std::ssize(held));
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  std::vector<Entry<double>> summed;
  summed.reserve(matrix.nonZeros());
  for (int column = 0; column < matrix.cols(); ++column) {
    for (Eigen::SparseMatrix<double>::InnerIterator entry(matrix, column); entry; ++entry)
      summed.push_back({entry.index(), column, entry.value()});
  }
  return summed;
}

}  // namespace

/// The factor's near rows name a field's columns, so that a solve works in place. A branch reaches
/// the columns of later branches through copies of its own, so that no two threads write to one.
struct SparseSolver::Tables {
  Tables(const Eigen::SparseMatrix<double>& matrix, const std::vector<int>& column_of_unknown) {
    Elimination plan = plan_elimination(matrix);
    factor = supernodal_cholesky(matrix, plan);
    std::vector<int> copy_of(plan.unknowns.size(), -1);
    for (std::size_t branch = 1; branch < plan.branch_starts.size(); ++branch) {
      const int first_far_row = plan.supernode_starts[plan.branch_starts[branch]];
      for (int index = plan.branch_starts[branch - 1]; index < plan.branch_starts[branch];
           ++index) {
        kernels::Supernode& supernode = factor.supernodes[index];
        for (int& row : std::span(&factor.rows[supernode.first_row], supernode.row_count)) {
          const int column = column_of_unknown[plan.unknowns[row]];
          if (row < first_far_row) {
            row = column;
            continue;
          }
          if (copy_of[row] < copy_starts.back()) {
            copy_of[row] = static_cast<int>(copied_columns.size());
            copied_columns.push_back(column);
          }
          row = copy_of[row];
          --supernode.near_row_count;
        }
      }
      copy_starts.push_back(static_cast<int>(copied_columns.size()));
    }
    branch_starts = std::move(plan.branch_starts);
    stage_starts = std::move(plan.stage_starts);
  }

  template <class Field>
  void solve(Eigen::Map<Field>& field) const {
    constexpr int kSize = Field::RowsAtCompileTime;
    for (const auto& [row, column, weight] : held_entries)
      field.col(row) -= weight * field.col(column);
    AlignedField<Field> scratch(static_cast<int>(copied_columns.size()));
    Eigen::Map<Field> copies = scratch.columns();
    const int stage_count = static_cast<int>(stage_starts.size()) - 1;
    const auto for_each_branch = [&](int stage, const auto& body) {
      parallel_for(stage_starts[stage + 1] - stage_starts[stage], 1,
                   [&](int k) { body(stage_starts[stage] + k); });
    };
    for (int stage = 0; stage < stage_count; ++stage) {
      for_each_branch(stage, [&](int b) {
        copies.middleCols(copy_starts[b], copy_starts[b + 1] - copy_starts[b]).setZero();
        kernels::sweep_forward(factor, branch_starts[b], branch_starts[b + 1], kSize, field.data(),
                               copies.data());
      });
      for (int k = copy_starts[stage_starts[stage]]; k < copy_starts[stage_starts[stage + 1]]; ++k)
        field.col(copied_columns[k]) += copies.col(k);
    }
    for (int stage = stage_count - 1; stage >= 0; --stage) {
      for_each_branch(stage, [&](int b) {
        for (int k = copy_starts[b]; k < copy_starts[b + 1]; ++k)
          copies.col(k) = field.col(copied_columns[k]);
        kernels::sweep_backward(factor, branch_starts[b], branch_starts[b + 1], kSize, field.data(),
                                copies.data());
      });
    }
  }

  kernels::Supernodes factor;
  std::vector<int> branch_starts;
  std::vector<int> stage_starts;
  std::vector<int> copied_columns;
  std::vector<int> copy_starts = {0};       // By branch.
  std::vector<Entry<double>> held_entries;  // What held values add to the right-hand side.
};

SparseSolver::SparseSolver(const std::vector<Entry<double>>& entries,
                           const std::vector<bool>& held) {
  std::vector<int> unknown_of(held.size(), -1);
  std::vector<int> column_of;
  for (int column = 0; column < std::ssize(held); ++column) {
    if (held[column]) continue;
    unknown_of[column] = static_cast<int>(column_of.size());
    column_of.push_back(column);
  }
  if (column_of.empty()) return;
  const auto tables = std::make_shared<Tables>(
      matrix_of_unknowns(entries, unknown_of, static_cast<int>(column_of.size())), column_of);
  tables->held_entries = summed_held_entries(entries, held);
  tables_ = tables;
}

void SparseSolver::solve(Eigen::Map<VectorField> field) const {
  if (tables_) tables_->solve(field);
}

void SparseSolver::solve(Eigen::Map<MatrixField> field) const {
  if (tables_) tables_->solve(field);
}

std::size_t SparseSolver::byte_size() const {
  if (!tables_) return 0;
  const auto bytes = [](const auto& values) { return std::span(values).size_bytes(); };
  return bytes(tables_->factor.supernodes) + bytes(tables_->factor.rows) +
         bytes(tables_->factor.weights) + bytes(tables_->copied_columns) +
         bytes(tables_->held_entries);
}

}  // namespace sinew
