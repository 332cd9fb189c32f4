#include "core/tail/sheet.h"

namespace sinew::tail {

Sheet::Sheet(const Columns& columns)
    : column_count_(columns.count),
      stride_(columns.count + 2),
      overhang_(columns.overhang),
      padding_(columns.padding),
      lengths_(columns.joints.size()),
      nodes_(1L * kRows * stride_),
      max_curvatures_(nodes_.size()) {
  std::vector<Vec3> grid(nodes_.size());
  for (int row = 1; row < kRows; ++row) resample(columns, row, &grid[1L * row * stride_]);
  for (int k = 0; k < stride_; ++k) grid[k] = 2 * grid[stride_ + k] - grid[2 * stride_ + k];
  for (int k = 0; k < column_count_; ++k)
    lengths_[k] = 2 * lengths_[column_count_ + k] - lengths_[2 * column_count_ + k];
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < stride_; ++column) add_node(grid, row, column);
  }
}

[[gnu::flatten]] void Sheet::resample(const Columns& columns, int row, Vec3* even) {
  const int last = column_count_ - 1;
  const auto at = [&](int column) -> Vec3 {
    const auto own = [&](int k) -> const Vec3& { return columns.at(row, k).position; };
    return column < 0      ? 3 * (own(0) - own(1)) + own(2)
           : column > last ? 3 * (own(last) - own(last - 1)) + own(last - 2)
                           : Vec3(own(column));
  };
  double* lengths = &lengths_[1L * row * column_count_];
  for (int k = 0; k < last; ++k) lengths[k + 1] = lengths[k] + (at(k + 1) - at(k)).norm() + 1e-9;
  for (int k = 0, column = 0; k <= last; ++k) {
    const double wanted = lengths[last] * k / last;
    while (column + 1 < last && lengths[column + 1] < wanted) ++column;
    const double t = (wanted - lengths[column]) / (lengths[column + 1] - lengths[column]);
    const Vec3 from = at(column);
    const Vec3 to = at(column + 1);
    even[k + 1] =
        from + t * (to - from) -
        t * (1 - t) / 2 *
            ((1 - t) * (at(column - 1) - 2 * from + to) + t * (from - 2 * to + at(column + 2)));
  }
  even[0] = 3 * (even[1] - even[2]) + even[3];
  even[last + 2] = 3 * (even[last + 1] - even[last]) + even[last - 1];
}

[[gnu::flatten]] void Sheet::add_node(const std::vector<Vec3>& grid, int row, int column) {
  const int r = std::clamp(row, 1, kRows - 2);
  const int c = std::clamp(column, 1, stride_ - 2);
  const auto at = [&](int down, int right) -> const Vec3& {
    return grid[1L * (r + down) * stride_ + c + right];
  };
  const Vec3 along = (at(1, 0) - at(-1, 0)) / 2;
  const Vec3 across = (at(0, 1) - at(0, -1)) / 2;
  const Vec3 bent = at(1, 0) - 2 * at(0, 0) + at(-1, 0);
  const Vec3 rounded = at(0, 1) - 2 * at(0, 0) + at(0, -1);
  const Vec3 twisted = (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / 4;
  const Vec3 normal = (along + (row - r) * bent + (column - c) * twisted)
                          .cross(across + (column - c) * rounded + (row - r) * twisted)
                          .normalized();
  SheetNode& node = nodes_[1L * row * stride_ + column];
  Eigen::Vector3f::Map(node.position.data()) = grid[1L * row * stride_ + column].cast<float>();
  Eigen::Vector3f::Map(node.normal.data()) = normal.cast<float>();
  if (r != row || c != column || row > kSegments + 3) return;

  const double e = along.squaredNorm() + 1e-18;
  const double f = along.dot(across);
  const double g = across.squaredNorm() + 1e-18;
  const double l = bent.dot(normal);
  const double m = twisted.dot(normal);
  const double n = rounded.dot(normal);
  const double area = std::max(e * g - f * f, 1e-6 * e * g);
  const double mean = (e * n - 2 * f * m + g * l) / (2 * area);
  Bending& worst = bendings_[row];
  const auto raise = [](double& most, double value) { most = std::max(most, value); };
  raise(worst.along, std::abs(l) / e);
  raise(worst.twist, std::abs(m) / std::sqrt(e * g));
  raise(worst.across, std::abs(n) / g);
  raise(worst.sideways, (bent - l * normal).norm() / e);
  raise(worst.roundness, (rounded - n * normal).norm() / g);
  max_curvatures_[1L * row * stride_ + column] =
      static_cast<float>(mean + std::sqrt(std::max(mean * mean - (l * n - m * m) / area, 0.0)));
  raise(worst.skew, std::abs(f) / std::sqrt(e * g));
}

double Sheet::offset_of(int row, double place) const {
  const double share = std::clamp((place + overhang_) / (1 + 2 * overhang_), 0.0, 1.0);
  const int column = std::min(static_cast<int>(share * (column_count_ - 1)), column_count_ - 2);
  const double* lengths = &lengths_[1L * row * column_count_ + column];
  return lengths[0] + (share * (column_count_ - 1) - column) * (lengths[1] - lengths[0]) -
         width(row) / 2 - padding_ * (share - 0.5);
}

}  // namespace sinew::tail
