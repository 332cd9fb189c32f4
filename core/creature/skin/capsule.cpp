#include "core/creature/skin/capsule.h"

#include <cmath>

namespace sinew {

[[gnu::flatten]] Capsule Capsule::around(const Positions& points) {
  const auto furthest_from = [&](const Vec3& place) -> Vec3 {
    Eigen::Index index = 0;
    (points.colwise() - place).colwise().squaredNorm().maxCoeff(&index);
    return points.col(index);
  };
  const Vec3 end = furthest_from(points.col(0));
  const Vec3 axis = (furthest_from(end) - end).normalized();
  Eigen::ArrayXd along(points.cols());
  Eigen::ArrayXd squared_off(points.cols());
  for (Eigen::Index k = 0; k < points.cols(); ++k) {
    const Vec3 offset = points.col(k) - end;
    along[k] = offset.dot(axis);
    squared_off[k] = (offset - along[k] * axis).squaredNorm();
  }
  // Each end of the segment draws in until its cap meets a point.
  const double squared_radius = squared_off.maxCoeff();
  const Eigen::ArrayXd spare = (squared_radius - squared_off).sqrt();
  const double first = (along + spare).minCoeff();
  const double last = (along - spare).maxCoeff();
  return {end + first * axis, axis, std::max(last - first, 0.0), std::sqrt(squared_radius)};
}

}  // namespace sinew
