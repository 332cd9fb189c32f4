#include "core/base/similarity.h"

#include <Eigen/Geometry>
#include <Eigen/SVD>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sinew {

Positions Similarity::apply(const Positions& positions) const {
  return (Mat3(scale * rotation).lazyProduct(positions)).colwise() + translation;
}

Similarity Similarity::inverse() const {
  return {rotation.transpose(), 1 / scale, -rotation.transpose() * translation / scale};
}

Similarity Similarity::operator*(const Similarity& first) const {
  return {rotation * first.rotation, scale * first.scale, (*this)(first.translation)};
}

Mat3 nearest_rotation(const Mat3& matrix) {
  const Eigen::JacobiSVD<Mat3> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Vec3& sigma = svd.singularValues();
  if (svd.info() != Eigen::Success || sigma[0] == 0) return Mat3::Identity();
  if (sigma[1] < 1e-8 * sigma[0])
    return rotation_between(svd.matrixV().col(0), svd.matrixU().col(0));
  Mat3 u = svd.matrixU();
  if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) = -u.col(2);
  return u * svd.matrixV().transpose();
}

Mat3 rotation_between(const Vec3& from, const Vec3& to) {
  // Two reflections: across the plane normal to `from`, then the plane normal to their bisector.
  // Callers chain these, and an error in a length would grow fivefold with each.
  const Vec3 start = from.normalized();
  Vec3 bisector = start + to.normalized();
  bisector = bisector.squaredNorm() > 1e-20 ? bisector.normalized() : start.unitOrthogonal();
  return (Mat3::Identity() - 2 * bisector * bisector.transpose()) *
         (Mat3::Identity() - 2 * start * start.transpose());
}

double rotation_degrees(const Mat3& rotation) {
  return std::acos(std::clamp((rotation.trace() - 1) / 2, -1.0, 1.0)) * 180 / std::numbers::pi;
}

Similarity fit_similarity(const Positions& from, const Positions& to,
                          const Eigen::VectorXd& weights) {
  const auto weight = [&](Eigen::Index i) { return weights.size() == 0 ? 1.0 : weights[i]; };
  double total = 0;
  Vec3 from_centre = Vec3::Zero();
  Vec3 to_centre = Vec3::Zero();
  for (Eigen::Index i = 0; i < from.cols(); ++i) {
    total += weight(i);
    from_centre += weight(i) * from.col(i);
    to_centre += weight(i) * to.col(i);
  }
  if (total <= 0) return {};
  from_centre /= total;
  to_centre /= total;
  Mat3 covariance = Mat3::Zero();
  double from_spread = 0;
  double to_spread = 0;
  for (Eigen::Index i = 0; i < from.cols(); ++i) {
    const Vec3 a = from.col(i) - from_centre;
    const Vec3 b = to.col(i) - to_centre;
    covariance += weight(i) * b * a.transpose();
    from_spread += weight(i) * a.squaredNorm();
    to_spread += weight(i) * b.squaredNorm();
  }
  Similarity fit{nearest_rotation(covariance)};
  if (from_spread > 0 && to_spread > 0) fit.scale = std::sqrt(to_spread / from_spread);
  fit.translation = to_centre - fit(from_centre);
  return fit;
}

}  // namespace sinew
