#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The Highway kernels behind the solvers. They take bare arrays, because each is compiled once
// per instruction set and Eigen must not be.
namespace sinew::kernels {

/// Compressed rows. An entry has one weight, or three where a kernel says so.
struct SparseRows {
  std::vector<int> starts = {0};
  std::vector<int> columns;
  std::vector<double> weights;

  [[nodiscard]] std::size_t byte_size() const {
    return (starts.size() + columns.size()) * sizeof(int) + weights.size() * sizeof(double);
  }
};

/// One sweep of a triangular solve, in place, on values of `width` (4 or 12) numbers each. For
/// each row r from `begin` to `end`, with t = targets[r]:
/// value[t] = (value[t] - sum of weight * value[column]) * scales[r].
void substitute(const SparseRows& rows, const int* targets, const double* scales, int begin,
                int end, int width, double* values);

/// matrix[row] = sum of vector[column] * weightᵀ, with weights of three numbers.
void sum_outer_products(const SparseRows& rows, int begin, int end, const double* vectors,
                        double* matrices);

/// vector[row] = sum of matrix[column] * weight, with weights of three numbers.
void sum_products(const SparseRows& rows, int begin, int end, const double* matrices,
                  double* vectors);

/// Sets each of `count` rotations to the one nearest its matrix. Where that is ambiguous, the
/// rotation stays as it was. Both arrays are laid out as a MatrixField.
void nearest_rotations(const double* matrices, int count, double* rotations);

}  // namespace sinew::kernels
