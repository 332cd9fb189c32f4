#include "core/wrap/similarity_icp.h"

#include <Eigen/Cholesky>

#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"

namespace sinew {
namespace {

constexpr double kAlignTurnStiffness = 3e-3;
constexpr double kProportionStiffness = 6e-3;
constexpr double kStepDamping = 4e-3;
constexpr double kAlignMismatch = 0.05;
constexpr double kLeastAlignReach = 0.05;
constexpr double kRestingStep = 2e-5;
constexpr int kRoundsOfGrace = 3;

// A move, a turn, and the logarithm of the stretch along each axis.
using Motion = Eigen::Matrix<double, 9, 1>;

Mat3 rotation_from_vector(const Vec3& angles) {
  return Eigen::Quaterniond(1, angles.x() / 2, angles.y() / 2, angles.z() / 2)
      .normalized()
      .toRotationMatrix();
}

}  // namespace

Alignment similarity_icp(const SurfaceSamples& samples, const ClosestPointQuery& surface,
                         const Similarity& start, const Mat3& upright, int rounds,
                         double hopeless) {
  Alignment result{start, 1, Eigen::VectorXd::Ones(samples.size())};
  Similarity& frame = result.frame;

  Vec3 proportions = Vec3::Zero();
  const double total = samples.weights.sum();
  std::vector<SurfacePoint> closest_points(samples.size());
  for (int round = 0; round <= rounds && total > 0; ++round) {
    const double reach = std::max(kLeastAlignReach, 0.25 * std::pow(0.85, round));
    const Vec3 stretch = proportions.array().exp();
    Eigen::Matrix<double, 9, 9> normal_matrix =
        kStepDamping * Eigen::Matrix<double, 9, 9>::Identity();
    Motion gradient = Motion::Zero();
    result.mismatch = 0.5 * proportions.squaredNorm();
    parallel_for(samples.size(), 64, [&](int i) {
      closest_points[i] = surface.closest(frame(samples.points.col(i).cwiseProduct(stretch)));
    });
    for (int i = 0; i < samples.size(); ++i) {
      const Vec3 point = samples.points.col(i).cwiseProduct(stretch);
      const SurfacePoint& nearest = closest_points[i];
      const Vec3 normal = frame.rotation.transpose() * surface.smooth_normal(nearest);
      const double agreement = std::max(0.0, normal.dot(samples.normals.col(i)));
      const double distance = nearest.distance / frame.scale;
      const double share = samples.weights[i] / total;
      const double match = square(agreement) / (1 + square(distance / kAlignMismatch));
      // What hangs past an open neck is neither right nor wrong.
      result.mismatches[i] = nearest.on_border ? 0.7 : 1 - match;
      result.mismatch += share * result.mismatches[i];
      if (nearest.on_border) continue;

      const Vec3 outward = frame.rotation.transpose() * nearest.outward;
      const double weight = share * agreement / (1 + square(distance / reach));
      Motion jacobian;
      jacobian << outward, point.cross(outward), point.cwiseProduct(outward);
      normal_matrix.noalias() += weight * jacobian * jacobian.transpose();
      gradient += weight * distance * jacobian;
    }
    if (round == rounds || (round >= kRoundsOfGrace && result.mismatch > hopeless)) break;

    normal_matrix.block<3, 3>(3, 3) += kAlignTurnStiffness * Mat3::Identity();
    const Eigen::AngleAxisd turned(Mat3(upright.transpose() * frame.rotation));
    gradient.segment<3>(3) += kAlignTurnStiffness * turned.angle() * turned.axis();
    normal_matrix.block<3, 3>(6, 6) +=
        kProportionStiffness * (Mat3::Identity() - Mat3::Constant(1.0 / 3));
    gradient.tail<3>() += kProportionStiffness * proportions;
    const Motion step = -normal_matrix.ldlt().solve(gradient).cwiseMax(-0.2).cwiseMin(0.2);
    if (reach == kLeastAlignReach && step.norm() < kRestingStep) break;
    const double growth = step.tail<3>().mean();
    frame = frame *
            Similarity{rotation_from_vector(step.segment<3>(3)), std::exp(growth), step.head<3>()};

    proportions += step.tail<3>() - Vec3::Constant(growth);
  }
  return result;
}

}  // namespace sinew
