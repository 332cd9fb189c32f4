#include "core/anatomy/face/depth_map.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace sinew {
namespace {

/// Keeps rays off the plane of symmetry, where they could slip between two triangles.
constexpr double kOffSeam = 1e-3;

}  // namespace

Vec3 DepthMap::place(double row, double column) const {
  const Eigen::Index low = std::clamp(std::lround(std::floor(row)), 0L, z.rows() - 2);
  const auto own = z.col(std::clamp(std::lround(column), 0L, z.cols() - 1));
  return frame(
      Vec3(column, row, std::lerp(own[low], own[low + 1], row - static_cast<double>(low))));
}

double depth_at(const RayCaster& rays, const Similarity& frame, double x, double y, double front,
                double back) {
  const auto hit = rays.trace(frame(Vec3(x + kOffSeam, y, front)), -frame.rotation.col(2),
                              frame.scale * (front - back));
  return hit ? front - hit->distance / frame.scale : back;
}

DepthMap depth_map(const RayCaster& rays, const Similarity& frame, int rows, int columns,
                   double front, double back) {
  DepthMap map{frame, Eigen::ArrayXXd(rows, columns)};
  parallel_for(columns, 8, [&](int column) {
    for (int row = 0; row < rows; ++row)
      map.z(row, column) = depth_at(rays, frame, column, row, front, back);
  });
  return map;
}

Eigen::ArrayXXd dilated(const Eigen::ArrayXXd& values, int rows, int columns) {
  Eigen::ArrayXXd tall = values;
  for (int shift = 1; shift <= rows; ++shift) {
    const Eigen::Index count = values.rows() - shift;
    tall.topRows(count) = tall.topRows(count).max(values.bottomRows(count));
    tall.bottomRows(count) = tall.bottomRows(count).max(values.topRows(count));
  }
  Eigen::ArrayXXd wide = tall;
  for (int shift = 1; shift <= columns; ++shift) {
    const Eigen::Index count = values.cols() - shift;
    wide.leftCols(count) = wide.leftCols(count).max(tall.rightCols(count));
    wide.rightCols(count) = wide.rightCols(count).max(tall.leftCols(count));
  }
  return wide;
}

Eigen::ArrayXXd closed(const Eigen::ArrayXXd& values, int rows, int columns) {
  return -dilated(-dilated(values, rows, columns), rows, columns);
}

CreasePaths::CreasePaths(const Eigen::ArrayXXd& scores, int column, int step, int length,
                         double turn_cost)
    : strengths_(Eigen::ArrayXd::Zero(scores.rows())), next_rows_(scores.rows(), length) {
  const int rows = static_cast<int>(scores.rows());
  for (int k = length - 1; k >= 0; --k) {
    const Eigen::ArrayXd ahead = strengths_;
    for (int row = 0; row < rows; ++row) {
      int next = row;
      double best = ahead[row];
      for (const int other : {row - 1, row + 1}) {
        if (other < 0 || other >= rows || ahead[other] - turn_cost <= best) continue;
        best = ahead[other] - turn_cost;
        next = other;
      }
      next_rows_(row, k) = next;
      strengths_[row] = best + scores(row, column + step * k);
    }
  }
  strengths_ /= length;
}

std::vector<int> CreasePaths::from(int row) const {
  std::vector<int> rows(next_rows_.cols(), row);
  for (int k = 1; k < next_rows_.cols(); ++k) rows[k] = next_rows_(rows[k - 1], k - 1);
  return rows;
}

}  // namespace sinew
