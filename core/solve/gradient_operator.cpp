#include "core/solve/gradient_operator.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace sinew {
namespace {

constexpr int kRowsPerBlock = 512;

}  // namespace

GradientOperator::GradientOperator(int row_count, const std::vector<Entry<Vec3>>& entries) {
  std::vector<int> first(row_count + 1, 0);
  for (const auto& entry : entries) ++first[entry.row];
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<int> by_row(entries.size());
  for (int e = static_cast<int>(entries.size()) - 1; e >= 0; --e)
    by_row[--first[entries[e].row]] = e;

  std::vector<int> place_of_column;
  for (int row = 0; row < row_count; ++row) {
    for (int k = first[row]; k < first[row + 1]; ++k) {
      const auto& entry = entries[by_row[k]];
      if (entry.column >= std::ssize(place_of_column)) place_of_column.resize(entry.column + 1, -1);
      int& place = place_of_column[entry.column];
      if (place < rows_.starts.back()) {
        place = static_cast<int>(rows_.columns.size());
        rows_.columns.push_back(entry.column);
        rows_.weights.resize(rows_.weights.size() + 3);
      }
      Vec3::Map(&rows_.weights[3L * place]) += entry.weight;
    }
    rows_.starts.push_back(static_cast<int>(rows_.columns.size()));
  }
}

GradientOperator GradientOperator::transposed(int column_count) const {
  std::vector<Entry<Vec3>> entries;
  entries.reserve(rows_.columns.size());
  for (int row = 0; row < row_count(); ++row) {
    for (int k = rows_.starts[row]; k < rows_.starts[row + 1]; ++k) {
      entries.push_back({rows_.columns[k], row, Vec3(&rows_.weights[3L * k])});
    }
  }
  return {column_count, entries};
}

void GradientOperator::apply(const VectorField& vectors, MatrixField& matrices) const {
  matrices.resize(12, row_count());
  parallel_blocks(row_count(), kRowsPerBlock, [&](int begin, int end) {
    kernels::sum_outer_products(rows_, begin, end, vectors.data(), matrices.data());
  });
}

void GradientOperator::apply(const MatrixField& matrices, VectorField& vectors) const {
  vectors.resize(4, row_count());
  apply(matrices.data(), VectorField::Map(vectors.data(), 4, row_count()));
}

void GradientOperator::apply(const double* matrices, Eigen::Map<VectorField> vectors) const {
  parallel_blocks(row_count(), kRowsPerBlock, [&](int begin, int end) {
    kernels::sum_products(rows_, begin, end, matrices, vectors.data());
  });
}

void fit_rotations(const MatrixField& matrices, MatrixField& rotations) {
  parallel_blocks(static_cast<int>(matrices.cols()), kRowsPerBlock, [&](int begin, int end) {
    kernels::nearest_rotations(matrices.col(begin).data(), end - begin,
                               rotations.col(begin).data());
  });
}

MatrixField constant_field(const Mat3& matrix, int count) {
  MatrixField one = MatrixField::Zero(12, 1);
  matrix_at(one, 0) = matrix;
  return one.replicate(1, count);
}

}  // namespace sinew
