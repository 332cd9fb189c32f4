#include <algorithm>
#include <cmath>

#include "client/formats/fbx/skins.h"
#include "core/geometry/pose.h"

// Kavan et al., "Skinning with Dual Quaternions", I3D 2007.
namespace sinew::formats::fbx {
namespace {

/// A joint's motion as a stretch, and then a rigid motion.
struct SplitMotion {
  Mat3 stretch = Mat3::Zero();
  Eigen::Vector4d real = Eigen::Vector4d::Zero();
  Eigen::Vector4d dual = Eigen::Vector4d::Zero();
};

SplitMotion split_motion(const Eigen::Affine3d& motion) {
  const Eigen::Quaterniond turn =
      Eigen::Quaterniond(Mat3(motion.linear().colwise().normalized())).normalized();
  const Vec3 half = motion.translation() / 2;
  return {turn.toRotationMatrix().transpose() * motion.linear(), turn.coeffs(),
          (Eigen::Quaterniond(0, half.x(), half.y(), half.z()) * turn).coeffs()};
}

Vec3 dual_quaternion_position(const Character& character, const std::vector<SplitMotion>& motions,
                              int point) {
  const Eigen::Vector4d& first = motions[character.influences(0, point)].real;
  SplitMotion sum;
  for (int row = 0; row < character.weights.rows(); ++row) {
    const SplitMotion& own = motions[character.influences(row, point)];
    const double weight = character.weights(row, point);
    const double signed_weight = own.real.dot(first) < 0 ? -weight : weight;
    sum.stretch += weight * own.stretch;
    sum.real += signed_weight * own.real;
    sum.dual += signed_weight * own.dual;
  }
  const Eigen::Quaterniond turn(Eigen::Vector4d(sum.real.normalized()));
  const Eigen::Quaterniond dual(Eigen::Vector4d(sum.dual / sum.real.norm()));
  return turn * (sum.stretch * character.mesh.position(point)) +
         2 * (dual * turn.conjugate()).vec();
}

double error_in_pose(const Character& character, std::span<const Instance> meshes, double seconds) {
  JointMotions motions = joint_places(
      character, seconds, std::vector<char>(character.joints.size(), 1), Scales::kAsKeyed);
  std::vector<SplitMotion> splits(motions.size());
  for (std::size_t k = 0; k < motions.size(); ++k) {
    motions[k] = motions[k] * character.joints[k].bind.inverse();
    splits[k] = split_motion(motions[k]);
  }
  double most = 0;
  for (const Instance& mesh : meshes) {
    for (int own = 0; own < std::ssize(mesh.dual_quaternion_shares); ++own) {
      const int point = mesh.first_point + own;
      const Vec3 linear = Eigen::Affine3d(blended_motion(character, motions, point)) *
                          character.mesh.position(point);
      const Vec3 gap = dual_quaternion_position(character, splits, point) - linear;
      most = std::max(most, mesh.dual_quaternion_shares[own] * gap.norm());
    }
  }
  return most;
}

}  // namespace

double dual_quaternion_error(const Character& character, std::span<const Instance> meshes) {
  constexpr double kPosesPerSecond = 24;
  constexpr double kMostPoses = 100;
  const double seconds = character.duration();
  const auto steps = static_cast<int>(std::min(std::ceil(kPosesPerSecond * seconds), kMostPoses));
  double most = 0;
  for (int step = 0; step <= steps; ++step)
    most = std::max(most, error_in_pose(character, meshes, seconds * step / std::max(steps, 1)));
  const Points& points = character.mesh.points;
  return most / (points.rowwise().maxCoeff() - points.rowwise().minCoeff()).maxCoeff();
}

}  // namespace sinew::formats::fbx
