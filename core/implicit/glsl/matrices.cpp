#include "core/implicit/glsl/matrices.h"

#include <cmath>

namespace sinew::implicit::glsl {
namespace {

std::size_t side_of_square(std::size_t area) {
  return static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(area))));
}

Id cofactor(Algebra& algebra, const Value& matrix, std::size_t column, std::size_t row) {
  const std::size_t side = side_of_square(matrix.size());
  Value rest;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i / side != column && i % side != row) rest.push_back(matrix[i]);
  }
  const Id value = determinant(algebra, rest);
  return (column + row) % 2 == 0 ? value : algebra.apply(Op::kNegate, value);
}

}  // namespace

Value product(Algebra& algebra, const Value& left, const Value& right, std::size_t result_size) {
  const std::size_t inner = side_of_square(left.size() * right.size() / result_size);
  const std::size_t rows = left.size() / inner;
  Value result(result_size, algebra.number(0));
  for (std::size_t i = 0; i < result_size; ++i) {
    for (std::size_t k = 0; k < inner; ++k) {
      const Id term = algebra.multiply(left[k * rows + i % rows], right[i / rows * inner + k]);
      result[i] = algebra.add(result[i], term);
    }
  }
  return result;
}

Value transposed(const Value& matrix, std::size_t columns) {
  const std::size_t rows = matrix.size() / columns;
  Value result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) result[i % rows * columns + i / rows] = matrix[i];
  return result;
}

Id determinant(Algebra& algebra, const Value& matrix) {
  if (matrix.size() == 1) return matrix[0];
  Id sum = algebra.number(0);
  for (std::size_t row = 0; row < side_of_square(matrix.size()); ++row) {
    sum = algebra.add(sum, algebra.multiply(matrix[row], cofactor(algebra, matrix, 0, row)));
  }
  return sum;
}

Value inverse(Algebra& algebra, const Value& matrix) {
  const std::size_t side = side_of_square(matrix.size());
  const Id scale = determinant(algebra, matrix);
  Value result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    result[i] = algebra.divide(cofactor(algebra, matrix, i % side, i / side), scale);
  }
  return result;
}

}  // namespace sinew::implicit::glsl
