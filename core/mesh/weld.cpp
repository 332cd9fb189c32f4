#include "core/mesh/weld.h"

#include <Eigen/Geometry>

#include <algorithm>

#include "core/base/disjoint_sets.h"

namespace sinew {

Welded weld(const Geometry& geometry) {
  std::vector<bool> used(geometry.point_count());
  Eigen::AlignedBox3d box;
  for (const int point : geometry.corners) {
    used[point] = true;
    box.extend(geometry.position(point));
  }
  const double tolerance = box.isEmpty() ? 0 : 2e-6 * box.diagonal().norm();

  // No modelled row of points lies across this direction, so few points share a depth along it.
  const Vec3 oblique = Vec3(0.5377, 0.7119, 0.4517).normalized();
  std::vector<std::pair<double, int>> by_depth;
  for (int point = 0; point < geometry.point_count(); ++point) {
    if (used[point]) by_depth.emplace_back(oblique.dot(geometry.position(point)), point);
  }
  std::ranges::sort(by_depth);
  DisjointSets same(geometry.point_count());
  for (int k = 1; k < std::ssize(by_depth); ++k) {
    const auto [depth, point] = by_depth[k];
    for (int j = k - 1; j >= 0 && depth - by_depth[j].first <= tolerance; --j) {
      if ((geometry.position(point) - geometry.position(by_depth[j].second)).norm() <= tolerance) {
        same.join(point, by_depth[j].second);
        break;
      }
    }
  }

  Welded welded{Positions(3, by_depth.size()), std::vector<int>(geometry.point_count(), -1)};
  int count = 0;
  for (int point = 0; point < geometry.point_count(); ++point) {
    if (!used[point]) continue;
    const int first = same.find(point);
    if (first == point) welded.vertices.col(count) = geometry.position(point);
    welded.vertex_of_point[point] = first == point ? count++ : welded.vertex_of_point[first];
  }
  welded.vertices.conservativeResize(3, count);
  return welded;
}

}  // namespace sinew
