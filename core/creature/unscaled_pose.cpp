#include "core/creature/unscaled_pose.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/creature/placement.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

/// What an exporter's floats lose down a chain of joints.
constexpr double kScaleRounding = 2e-5;

bool is_rotation(const Mat3& map) {
  return (map * map.transpose() - Mat3::Identity()).cwiseAbs().maxCoeff() < 2 * kScaleRounding &&
         map.determinant() > 0;
}

/// S in the polar decomposition S R, negative for a mirror. What it flattens keeps a little
/// thickness, so that it can be undone.
Mat3 left_stretch(const Mat3& map) {
  constexpr double kFlattest = 0.01;
  constexpr double kSmallest = 1e-4;
  const Eigen::SelfAdjointEigenSolver<Mat3> solver(map * map.transpose());
  Vec3 lengths = solver.eigenvalues().cwiseMax(0).cwiseSqrt();
  lengths = lengths.cwiseMax(std::max(kFlattest * lengths.maxCoeff(), kSmallest));
  return (mirrors(map) ? -1 : 1) * solver.eigenvectors() * lengths.asDiagonal() *
         solver.eigenvectors().transpose();
}

/// A mirror is equally near to many rotations. Of those, this is the least.
Mat3 turn_within(const Mat3& map) {
  return nearest_rotation(map.determinant() < 0 ? Mat3(map + 0.01 * map.norm() * Mat3::Identity())
                                                : map);
}

void add_shares(const Character& character, int point, double factor, JointShares& shares) {
  const double total = character.weights.col(point).cast<double>().sum();
  for (int row = 0; row < character.weights.rows(); ++row) {
    if (const double weight = factor * character.weights(row, point); weight > 0)
      shares.push_back({character.influences(row, point), weight / total});
  }
}

}  // namespace

JointShares joint_shares(const Character& character, int point) {
  JointShares shares;
  add_shares(character, point, 1, shares);
  return shares;
}

std::vector<JointShares> joint_shares_near(const Character& character, const Positions& places) {
  std::vector<JointShares> all(places.cols());
  if (all.empty()) return all;
  const CleanMesh cleaned = clean(character.mesh);
  const ClosestPointQuery surface(cleaned.mesh);
  parallel_for(static_cast<int>(all.size()), 256, [&](int index) {
    const SurfacePoint nearest = surface.closest(places.col(index));
    JointShares each;
    for (int k = 0; k < 3; ++k) {
      add_shares(character, character.mesh.corners[cleaned.source_corners(k, nearest.triangle)],
                 nearest.weights[k], each);
    }
    double total = 0;
    for (const JointShare& share : each) total += share.weight;
    JointShares& merged = all[index];
    for (const auto& [joint, weight] : each) {
      auto known = std::ranges::find(merged, joint, &JointShare::joint);
      if (known == merged.end()) known = merged.insert(known, {joint, 0});
      known->weight += weight / total;
    }
  });
  return all;
}

Mat3 bounded_inverse(const Mat3& map, double least) {
  const Mat3 gram = map.transpose() * map;
  // Of the fourth order, so that it is all but exact a little above `least`.
  return Mat3(gram * gram + square(square(least)) * Mat3::Identity())
      .ldlt()
      .solve(gram * map.transpose());
}

UnscaledPose::UnscaledPose(const std::vector<Joint>& joints, int trunk, const JointMotions& motions,
                           const JointMotions& unshrunk, const std::vector<int>& wanted)
    : rigid_(motions) {
  if (trunk < 0) return;
  if (!is_rotation(motions[trunk].linear())) {
    to_scene_.linear() = left_stretch(motions[trunk].linear());
    to_scene_.translation() = motions[trunk] * joints[trunk].bind.translation();
    const Eigen::Affine3d back = to_scene_.inverse();
    from_scene_ = back.linear();
    for (Eigen::Affine3d& motion : rigid_) motion = back * motion;
  }
  const auto is_rigid = [](const Eigen::Affine3d& motion) { return is_rotation(motion.linear()); };
  if (wanted.empty() ? std::ranges::all_of(rigid_, is_rigid)
                     : std::ranges::all_of(wanted, [&](int j) { return is_rigid(rigid_[j]); }))
    return;

  motions_ = motions;
  const JointMotions& turning = unshrunk.empty() ? motions : unshrunk;
  for (int joint = 0; joint < std::ssize(joints); ++joint) {
    const int parent = joints[joint].parent;
    const Vec3 pivot = joints[joint].bind.translation();
    Vec3 place = rigid_[joint] * pivot;
    Mat3 turn;
    if (parent < 0 || joint == trunk) {
      turn = turn_within(rigid_[joint].linear());
    } else {
      // How it has turned and moved within its parent does not depend on any scale.
      const Eigen::Affine3d& above = turning[parent];
      const Mat3 within = is_invertible(above) ? Mat3(above.linear().inverse()) : Mat3::Zero();
      turn = rigid_[parent].linear() * turn_within(within * turning[joint].linear());
      place = rigid_[parent] * (pivot + within * (turning[joint] * pivot - above * pivot));
    }
    rigid_[joint].linear() = turn;
    rigid_[joint].translation() = place - turn * pivot;
  }
}

LocalScale UnscaledPose::scale_at(const JointShares& shares, const Vec3& rest) const {
  if (shares.empty()) return {to_scene_.inverse() * rest, rest, to_scene_.linear(), 1, from_scene_};
  const auto scale_of = [&](int joint) -> Mat3 {
    return from_scene_ * motions_[joint].linear() * rigid_[joint].linear().transpose();
  };
  LocalScale local{Vec3::Zero(), Vec3::Zero()};
  Mat3 mean = Mat3::Zero();
  for (const auto& [joint, weight] : shares) {
    local.unscaled += weight * (rigid_[joint] * rest);
    local.scaled += weight * (motions_[joint] * rest);
    mean += weight * scale_of(joint);
  }
  // Along each direction, how far the joints' scales are from their mean, as a share of it.
  constexpr double kLeastScale = 0.01;
  const Mat3 metric = (mean * mean.transpose() + 1e-8 * Mat3::Identity()).inverse();
  double deviation = 0;
  for (const auto& [joint, weight] : shares) {
    const Mat3 gap = scale_of(joint) - mean;
    deviation += weight * std::sqrt(std::abs((gap.transpose() * metric * gap).trace()) / 3);
  }
  local.map = to_scene_.linear() * mean;
  local.evenness = fade_out(deviation);
  local.inverse = bounded_inverse(mean, kLeastScale) * from_scene_;
  return local;
}

}  // namespace sinew
