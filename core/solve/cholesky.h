#pragma once

#include "core/solve/elimination.h"
#include "core/solve/supernodes.h"

namespace sinew {

/// The lower Cholesky factor of `matrix`, which has both its halves. Rows are numbered in the
/// plan's order, and `near_row_count` covers them all. Throws SolveError unless the matrix is
/// positive definite.
[[nodiscard]] kernels::Supernodes supernodal_cholesky(const Eigen::SparseMatrix<double>& matrix,
                                                      const Elimination& plan);

}  // namespace sinew
