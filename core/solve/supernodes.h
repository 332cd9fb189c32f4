#pragma once

#include <cstddef>
#include <span>
#include <vector>

// A Cholesky factor as SparseSolver stores it, and the Highway kernels that run on it.
namespace sinew::kernels {

/// Four columns of twelve numbers fill AVX2's registers.
constexpr int kWidestSupernode = 4;

/// Neighbouring columns of the factor that are stored densely on the same rows, so that a sweep
/// loads each row's value once for them all. Its first rows are those of its own columns.
struct Supernode {
  std::ptrdiff_t first_weight = 0;
  int first_row = 0;
  int width = 0;
  int row_count = 0;
  int near_row_count = 0;  ///< The rows in its own branch. The rest, in later ones, are far.
};

struct Supernodes {
  std::vector<Supernode> supernodes;
  std::vector<int> rows;
  std::vector<double> weights;  ///< Row by row. The diagonal holds reciprocals.
};

/// Where an earlier supernode first has a row among the columns of a later one.
struct SupernodeUpdate {
  int supernode;
  int row;  ///< Counted within that supernode.
};

/// Subtracts the updates of earlier supernodes from the columns that start at `first_column`.
/// `work` has kWidestSupernode numbers for each row of the factor.
void subtract_updates(const Supernodes& factor, std::span<const SupernodeUpdate> updates,
                      int first_column, int width, double* work);

/// Forward and back substitution in place, over the supernodes from `begin` to `end`, on values of
/// `size` (4 or 12) numbers. Near rows index `near`, and the others `far`.
void sweep_forward(const Supernodes& factor, int begin, int end, int size, double* near,
                   double* far);
void sweep_backward(const Supernodes& factor, int begin, int end, int size, double* near,
                    const double* far);

}  // namespace sinew::kernels
