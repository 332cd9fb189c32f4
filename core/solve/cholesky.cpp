#include "core/solve/cholesky.h"

#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"

namespace sinew {
namespace {

using kernels::kWidestSupernode;
using kernels::Supernode;

/// Left-looking supernodal Cholesky: each supernode subtracts the updates of its descendants in the
/// elimination tree, and is then factored as a dense block.
class SupernodalFactorisation {
 public:
  SupernodalFactorisation(const Eigen::SparseMatrix<double>& matrix, const Elimination& plan)
      : matrix_(matrix), plan_(plan), column_of_(plan.unknowns.size()) {
    for (int k = 0; k < std::ssize(column_of_); ++k) column_of_[plan.unknowns[k]] = k;
    lay_out_supernodes();
    factor_symbolically();
  }

  kernels::Supernodes run() && {
    for (std::size_t stage = 1; stage < plan_.stage_starts.size(); ++stage) {
      const int first = plan_.stage_starts[stage - 1];
      parallel_for(plan_.stage_starts[stage] - first, 1, [&](int k) { factor_branch(first + k); });
    }
    return std::move(factor_);
  }

 private:
  using MatrixEntry = Eigen::SparseMatrix<double>::InnerIterator;
  using Work = Eigen::Matrix<double, kWidestSupernode, Eigen::Dynamic>;

  void lay_out_supernodes() {
    factor_.supernodes.resize(plan_.supernode_starts.size() - 1);
    Supernode next;
    for (std::size_t index = 0; index < factor_.supernodes.size(); ++index) {
      const int end = plan_.supernode_starts[index + 1];
      next.width = end - plan_.supernode_starts[index];
      next.near_row_count = next.row_count = next.width + plan_.rows_below[end - 1];
      factor_.supernodes[index] = next;
      next.first_row += next.row_count;
      next.first_weight += std::ptrdiff_t{next.width} * next.row_count;
    }
    factor_.rows.resize(next.first_row);
    factor_.weights.resize(next.first_weight);
  }

  /// Lists each supernode's rows in order, and the descendants that update it.
  void factor_symbolically() {
    const int supernode_count = static_cast<int>(factor_.supernodes.size());
    std::vector<int> supernode_of(column_of_.size());
    for (int index = 0; index < supernode_count; ++index)
      std::fill_n(&supernode_of[plan_.supernode_starts[index]], factor_.supernodes[index].width,
                  index);
    struct Progress {
      int parent;
      int next_row;
      int last_row = -1;
    };
    std::vector<Progress> progress(supernode_count);
    for (int index = 0; index < supernode_count; ++index) {
      const Supernode& supernode = factor_.supernodes[index];
      const int first = plan_.supernode_starts[index];
      const int above = plan_.parents[first + supernode.width - 1];
      progress[index] = {above < 0 ? -1 : supernode_of[above],
                         supernode.first_row + supernode.width};
      std::iota(&factor_.rows[supernode.first_row],
                &factor_.rows[supernode.first_row] + supernode.width, first);
      for (int row = first; row < first + supernode.width; ++row) {
        for (MatrixEntry entry(matrix_, plan_.unknowns[row]); entry; ++entry) {
          for (int k = supernode_of[column_of_[entry.index()]];
               k < index && progress[k].last_row != row; k = progress[k].parent) {
            if (progress[k].last_row < first)
              updates_.push_back({k, progress[k].next_row - factor_.supernodes[k].first_row});
            factor_.rows[progress[k].next_row++] = progress[k].last_row = row;
          }
        }
      }
      update_starts_.push_back(static_cast<int>(updates_.size()));
    }
  }

  void factor_branch(int branch) {
    Work work(kWidestSupernode,
              column_of_.size());  // Each supernode sets the few rows that it uses.
    for (int index = plan_.branch_starts[branch]; index < plan_.branch_starts[branch + 1];
         ++index) {
      const Supernode& supernode = factor_.supernodes[index];
      const int first = plan_.supernode_starts[index];
      for (int k = 0; k < supernode.row_count; ++k)
        work.col(factor_.rows[supernode.first_row + k]).setZero();
      for (int k = 0; k < supernode.width; ++k) {
        for (MatrixEntry entry(matrix_, plan_.unknowns[first + k]); entry; ++entry) {
          const int row = column_of_[entry.index()];
          if (row >= first) work(k, row) = entry.value();
        }
      }
      kernels::subtract_updates(
          factor_,
          {updates_.data() + update_starts_[index], updates_.data() + update_starts_[index + 1]},
          first, supernode.width, work.data());
      factor_supernode(supernode, work);
    }
  }

  void factor_supernode(const Supernode& supernode, const Work& work) {
    double* const block = &factor_.weights[supernode.first_weight];
    for (std::ptrdiff_t row = 0; row < supernode.row_count; ++row) {
      double* const weights = block + supernode.width * row;
      for (std::ptrdiff_t column = 0; column < supernode.width && column <= row; ++column) {
        const double* const pivot = block + supernode.width * column;
        double rest = work(column, factor_.rows[supernode.first_row + row]);
        for (int k = 0; k < column; ++k) rest -= weights[k] * pivot[k];
        if (column == row && !(rest > 0))
          throw SolveError("A linear system could not be factored: the mesh is too degenerate.");
        weights[column] = column == row ? 1 / std::sqrt(rest) : rest * pivot[column];
      }
    }
  }

  const Eigen::SparseMatrix<double>& matrix_;
  const Elimination& plan_;
  std::vector<int> column_of_;
  kernels::Supernodes factor_;
  std::vector<kernels::SupernodeUpdate> updates_;
  std::vector<int> update_starts_ = {0};
};

}  // namespace

kernels::Supernodes supernodal_cholesky(const Eigen::SparseMatrix<double>& matrix,
                                        const Elimination& plan) {
  return SupernodalFactorisation(matrix, plan).run();
}

}  // namespace sinew
