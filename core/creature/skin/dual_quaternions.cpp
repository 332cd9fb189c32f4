#include "core/creature/skin/dual_quaternions.h"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

/// A joint's motion, as a matrix and as a dual quaternion.
struct RigidJoint {
  Mat3 rotation;
  Vec3 shift;
  Eigen::Vector4d real;
  Eigen::Vector4d dual;
};

/// Rounding leaves a motion not quite rigid. This agrees with it at `pivot`.
RigidJoint rigid_joint(const Eigen::Affine3d& motion, const Vec3& pivot) {
  const Eigen::Quaterniond real = Eigen::Quaterniond(motion.linear()).normalized();
  const Vec3 shift = motion * pivot - real * pivot;
  const Eigen::Quaterniond dual = Eigen::Quaterniond(0, shift.x(), shift.y(), shift.z()) * real;
  return {real.toRotationMatrix(), shift, real.coeffs(), dual.coeffs() / 2};
}

}  // namespace

DualQuaternionCorrection::DualQuaternionCorrection(const SkinMesh& skin, const Character& character)
    : influences_(character.influences(Eigen::all, skin.point_of_vertex)),
      weights_(character.weights(Eigen::all, skin.point_of_vertex).cast<double>()) {
  pivots_.reserve(character.joints.size());
  for (const Joint& joint : character.joints) pivots_.emplace_back(joint.bind.translation());
  for (int vertex = 0; vertex < skin.count(); ++vertex) {
    int heaviest = 0;
    if (weights_.col(vertex).maxCoeff(&heaviest) <= 0) continue;
    std::swap(weights_(0, vertex), weights_(heaviest, vertex));
    std::swap(influences_(0, vertex), influences_(heaviest, vertex));
  }
}

void DualQuaternionCorrection::apply(const SkinBody& body, const JointMotions& motions,
                                     CarriedSkin& carried) const {
  std::vector<RigidJoint> joints(motions.size());
  std::ranges::transform(motions, pivots_, joints.begin(), rigid_joint);

  for_each_vertex(body.skin.count(), [&](int vertex) {
    carried.rotations.col(vertex).setZero();
    matrix_at(carried.rotations, vertex).setIdentity();
    if (weights_(0, vertex) <= 0) return;
    const Vec3 rest = body.skin.mesh.vertices.col(vertex);
    const Eigen::Vector4d& lead = joints[influences_(0, vertex)].real;
    Eigen::Vector4d real = Eigen::Vector4d::Zero();
    Eigen::Vector4d dual = Eigen::Vector4d::Zero();
    Vec3 linear = Vec3::Zero();
    double total = 0;
    for (int k = 0; k < weights_.rows(); ++k) {
      if (weights_(k, vertex) <= 0) continue;
      const RigidJoint& joint = joints[influences_(k, vertex)];
      // A joint fades out as it nears half a turn from the lead, where the short way round flips.
      const double weight = weights_(k, vertex) * std::clamp(5 * lead.dot(joint.real), -1.0, 1.0);
      real += weight * joint.real;
      dual += weight * joint.dual;
      linear += std::abs(weight) * (joint.rotation * rest + joint.shift);
      total += std::abs(weight);
    }
    const Eigen::Quaterniond turn(real / real.norm());
    const Vec3 shift = 2 * (Eigen::Quaterniond(dual / real.norm()) * turn.conjugate()).vec();
    matrix_at(carried.rotations, vertex) = turn.toRotationMatrix();
    carried.vertices.col(vertex) +=
        (1 - body.paint[vertex].bound) * (turn * rest + shift - linear / total);
  });
}

}  // namespace sinew
