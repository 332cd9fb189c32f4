#pragma once

#include <Eigen/SparseCore>

#include <vector>

namespace sinew {

/// The order in which to eliminate the unknowns of a symmetric matrix, and how to group them.
/// Columns form supernodes. A branch is the subtrees of the elimination tree that one thread takes,
/// and a stage is branches that do not depend on one another. Each list of starts ends with the
/// total.
struct Elimination {
  std::vector<int> unknowns;          ///< The unknown of each of the factor's columns.
  std::vector<int> parents;           ///< Each column's first row below the diagonal, or -1.
  std::vector<int> rows_below;        ///< How many rows each column has below the diagonal.
  std::vector<int> supernode_starts;  ///< In columns.
  std::vector<int> branch_starts;     ///< In supernodes.
  std::vector<int> stage_starts;      ///< In branches.
};

/// `matrix` has both its halves. The plan depends on its pattern alone.
[[nodiscard]] Elimination plan_elimination(const Eigen::SparseMatrix<double>& matrix);

}  // namespace sinew
