#include "core/solve/sparse_solver.h"

#include <Eigen/SparseCholesky>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/geometry/errors.h"
#include "core/geometry/parallel.h"

namespace sinew {
namespace {

using ByColumn = Eigen::SparseMatrix<double>;
using ByRow = Eigen::SparseMatrix<double, Eigen::RowMajor>;

constexpr int kTrunk = std::numeric_limits<int>::max();

/// Groups the subtrees of the elimination tree into branches of similar work, and returns each
/// unknown's branch, or kTrunk for the unknowns above them all.
std::vector<int> split_into_branches(const ByColumn& factor) {
  constexpr double kLeastWorkForAThread = 20'000;
  const int count = static_cast<int>(factor.cols());
  const double limit = std::max(kLeastWorkForAThread, static_cast<double>(factor.nonZeros()) / 16);
  std::vector<int> parent(count, -1);
  std::vector<double> work(count, 0);
  for (int k = 0; k < count; ++k) {
    const int begin = factor.outerIndexPtr()[k];
    const int end = factor.outerIndexPtr()[k + 1];
    work[k] += end - begin;
    if (end - begin < 2) continue;
    parent[k] = factor.innerIndexPtr()[begin + 1];
    work[parent[k]] += work[k];
  }
  std::vector<int> branch(count, kTrunk);
  int open_branch = 0;
  double open_work = 0;
  for (int k = count - 1; k >= 0; --k) {
    if (work[k] > limit) continue;
    if (parent[k] >= 0 && branch[parent[k]] != kTrunk) {
      branch[k] = branch[parent[k]];
      continue;
    }
    if (open_work + work[k] > limit) {
      ++open_branch;
      open_work = 0;
    }
    open_work += work[k];
    branch[k] = open_branch;
  }
  return branch;
}

}  // namespace

SparseSolver::SparseSolver(const std::vector<Entry<double>>& entries,
                           const std::vector<bool>& held) {
  const int size = static_cast<int>(held.size());
  std::vector<int> unknown_of(size, -1);
  int count = 0;
  for (int column = 0; column < size; ++column) {
    if (!held[column]) unknown_of[column] = count++;
  }
  if (count == 0) return;

  std::vector<Eigen::Triplet<double>> free_entries;
  std::vector<Eigen::Triplet<double>> held_entries;
  for (const auto& [row, column, weight] : entries) {
    if (held[row]) continue;
    if (held[column]) {
      held_entries.emplace_back(row, column, weight);
    } else if (row >= column) {
      free_entries.emplace_back(unknown_of[row], unknown_of[column], weight);
    }
  }
  ByColumn matrix(count, count);
  matrix.setFromTriplets(free_entries.begin(), free_entries.end());
  ByRow coupling(size, size);
  coupling.setFromTriplets(held_entries.begin(), held_entries.end());

  const Eigen::SimplicialLLT<ByColumn> cholesky(matrix);
  if (cholesky.info() != Eigen::Success) {
    throw SolveError("A linear system could not be factored: the mesh is too degenerate.");
  }
  const ByColumn& lower = cholesky.matrixL().nestedExpression();
  const ByRow lower_by_row = lower;
  std::vector<int> column_of(count);
  for (int column = 0; column < size; ++column) {
    if (!held[column]) column_of[cholesky.permutationP().indices()[unknown_of[column]]] = column;
  }

  const std::vector<int> branch = split_into_branches(lower);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int k) { return branch[k]; });
  for (int place = 0; place < count && branch[order[place]] != kTrunk; ++place) {
    if (place + 1 == count || branch[order[place + 1]] != branch[order[place]]) {
      branch_starts_.push_back(place + 1);
    }
  }

  const auto add_row = [&](Sweep& sweep, const auto& factor, int k) {
    for (typename std::decay_t<decltype(factor)>::InnerIterator entry(factor, k); entry; ++entry) {
      if (entry.index() == k) {
        sweep.scales.push_back(1 / entry.value());
      } else {
        sweep.rows.columns.push_back(column_of[entry.index()]);
        sweep.rows.weights.push_back(entry.value());
      }
    }
    sweep.rows.starts.push_back(static_cast<int>(sweep.rows.columns.size()));
    sweep.targets.push_back(column_of[k]);
  };
  for (Sweep* sweep : {&forward_, &backward_}) {
    sweep->rows.columns.reserve(lower.nonZeros() + coupling.nonZeros());
    sweep->rows.weights.reserve(lower.nonZeros() + coupling.nonZeros());
  }
  for (int place = 0; place < count; ++place) {
    // Held values move to the right-hand side within the forward sweep, at no extra pass.
    for (ByRow::InnerIterator entry(coupling, column_of[order[place]]); entry; ++entry) {
      forward_.rows.columns.push_back(entry.index());
      forward_.rows.weights.push_back(entry.value());
    }
    add_row(forward_, lower_by_row, order[place]);
    add_row(backward_, lower, order[count - 1 - place]);
  }
}

void SparseSolver::solve(int width, double* values) const {
  const int count = static_cast<int>(forward_.targets.size());
  const int branches = static_cast<int>(branch_starts_.size()) - 1;
  const auto run = [&](const Sweep& sweep, int begin, int end) {
    kernels::substitute(sweep.rows, sweep.targets.data(), sweep.scales.data(), begin, end, width,
                        values);
  };
  parallel_for(branches, 1,
               [&](int b) { run(forward_, branch_starts_[b], branch_starts_[b + 1]); });
  run(forward_, branch_starts_.back(), count);
  run(backward_, 0, count - branch_starts_.back());
  parallel_for(branches, 1, [&](int b) {
    run(backward_, count - branch_starts_[b + 1], count - branch_starts_[b]);
  });
}

std::size_t SparseSolver::byte_size() const {
  return forward_.rows.byte_size() + backward_.rows.byte_size();
}

}  // namespace sinew
