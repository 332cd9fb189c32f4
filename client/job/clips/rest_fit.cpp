#include "client/job/clips/rest_fit.h"

#include <Eigen/SVD>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/geometry/pose.h"

namespace sinew::job {
namespace {

double degrees_of(const Mat3& rotation) {
  return std::acos(std::clamp((rotation.trace() - 1) / 2, -1.0, 1.0)) * 180 / std::numbers::pi;
}

/// Without its scale and shear. A mirror stays.
Mat3 axes_of(const Eigen::Affine3d& place) {
  Mat3 axes = place.linear();
  for (int k = 0; k < 3; ++k) {
    for (int earlier = 0; earlier < k; ++earlier)
      axes.col(k) -= axes.col(k).dot(axes.col(earlier)) * axes.col(earlier);
    axes.col(k).normalize();
  }
  return axes;
}

/// The rotation that best takes the vectors `from` to the vectors `to`, given the sum of to fromᵀ.
Mat3 procrustes_rotation(const Mat3& products) {
  const Eigen::JacobiSVD<Mat3> svd(products, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const double sign = (svd.matrixU() * svd.matrixV().transpose()).determinant() < 0 ? -1 : 1;
  return svd.matrixU() * Vec3(1, 1, sign).asDiagonal() * svd.matrixV().transpose();
}

/// The 24 that take axes to axes, starting with the identity.
std::vector<Mat3> quarter_turns() {
  std::vector<Mat3> turns;
  for (int x = 0; x < 6; ++x) {
    for (int y = 1; y < 7; ++y) {
      const Vec3 first = Mat3::Identity().col(x % 3) * (x < 3 ? 1 : -1);
      const Vec3 second = Mat3::Identity().col(y % 3) * (y % 6 < 3 ? 1 : -1);
      if (x % 3 != y % 3) turns.emplace_back() << first, second, first.cross(second);
    }
  }
  return turns;
}

class RestFitter {
 public:
  RestFitter(const Character& character, const Character& clip, const Pairing& pairing)
      : character_(character), clip_(clip), pairing_(pairing) {
    for (int joint = 0; joint < std::ssize(pairing.source); ++joint) {
      if (pairing.source[joint] >= 0) paired_.push_back(joint);
    }
  }

  RestFit fit(const Vec3& up, const SpaceChange& declared) {
    fit_ = {up, declared.turn, declared.scale};
    if (paired_.empty()) return fit_;
    find_turn();
    find_feet();
    find_scale();
    // A bare skeleton may have been saved anywhere along its clip's path.
    if (!clip_.is_skinned()) fit_.anchored = up * up.transpose();
    if (!fit_.stands || (!clip_.is_skinned() && fit_.feet.empty())) fit_.anchored.setZero();
    find_offsets();
    if (!clip_.is_skinned()) share_axes_if_alike();
    fit_.has_same_build = has_same_build();
    return fit_;
  }

 private:
  [[nodiscard]] Vec3 own(int joint) const { return character_.joints[joint].bind.translation(); }
  /// Its partner's place, in the character's axes.
  [[nodiscard]] Vec3 other(int joint) const {
    return fit_.turn * clip_.joints[pairing_.source[joint]].bind.translation();
  }

  /// Its dot product with a turn is the correlation of the two skeletons after that turn.
  [[nodiscard]] Mat3 correlations(const JointMotions& places) const {
    Positions mine(3, std::ssize(paired_));
    Positions theirs(3, mine.cols());
    for (int k = 0; k < mine.cols(); ++k) {
      mine.col(k) = own(paired_[k]);
      theirs.col(k) = places[pairing_.source[paired_[k]]].translation();
    }
    mine.colwise() -= Vec3(mine.rowwise().mean());
    theirs.colwise() -= Vec3(theirs.rowwise().mean());
    return mine.normalized().lazyProduct(theirs.normalized().transpose());
  }

  void find_turn() {
    JointMotions binds(clip_.joints.size());
    std::ranges::transform(clip_.joints, binds.begin(), &Joint::bind);
    const Mat3 at_rest = correlations(binds);
    const Mat3 at_start = correlations(
        joint_places(clip_, clip_.start(), std::vector<char>(binds.size(), 1), Scales::kAsKeyed));
    const auto score = [](const Mat3& sums, const Mat3& turn) {
      return sums.cwiseProduct(turn).sum();
    };
    constexpr double kClearGain = 0.1;
    constexpr double kSamePose = 0.9;
    const Mat3 declared = fit_.turn;
    for (const bool keeps_up : {true, false}) {
      for (const Mat3& quarter : quarter_turns()) {
        const Mat3 turn = quarter * declared;
        if ((quarter * fit_.up).isApprox(fit_.up) != keeps_up ||
            score(at_rest, turn) < score(at_rest, fit_.turn) + kClearGain)
          continue;
        // A skeleton may be bound lying down and play upright, or be saved in mid-turn.
        const bool is_same_pose = score(at_rest, turn) > kSamePose;
        if (keeps_up ? is_same_pose || clip_.is_skinned()
                     : is_same_pose && score(at_start, turn) > score(at_start, fit_.turn))
          fit_.turn = turn;
      }
    }
  }

  void find_feet() {
    const auto depth = [&](int joint) { return fit_.up.dot(own(pairing_.hips) - own(joint)); };
    double reach = 0;
    std::vector<int> limbs = {pairing_.hips};
    for (std::size_t k = 0; k < limbs.size(); ++k) {
      fit_.hips_height = std::max(fit_.hips_height, depth(limbs[k]));
      reach = std::max(reach, (own(limbs[k]) - own(pairing_.hips)).norm());
      std::ranges::copy(pairing_.below[limbs[k]], std::back_inserter(limbs));
    }
    constexpr double kShortestLegs = 0.15;  // Of its reach. A fish has no feet.
    constexpr double kAnkleHeight = 0.15;
    if (fit_.hips_height <= kShortestLegs * reach) return;
    std::ranges::copy_if(limbs, std::back_inserter(fit_.feet), [&](int joint) {
      return depth(joint) > (1 - kAnkleHeight) * fit_.hips_height;
    });
  }

  // Compares bone lengths, which no pose changes. In a leg, upright bones count most.
  void find_scale() {
    double mine = 0;
    double theirs = 0;
    const auto add_bone = [&](int joint, bool is_leg) {
      const Vec3 bone = own(joint) - own(pairing_.above[joint]);
      const double weight = is_leg ? std::pow(bone.normalized().dot(fit_.up), 2) : 1;
      mine += weight * bone.norm();
      theirs += weight * (other(joint) - other(pairing_.above[joint])).norm();
    };
    for (const int foot : fit_.feet) {
      for (int joint = foot; joint != pairing_.hips; joint = pairing_.above[joint])
        add_bone(joint, true);
    }
    for (const int joint : fit_.feet.empty() ? paired_ : std::vector<int>()) {
      for (const int child : pairing_.below[joint]) add_bone(child, false);
    }
    if (mine > 0 && theirs > 0) fit_.scale = mine / theirs;
    // With no skin, a skeleton's rest is whatever pose it was saved in.
    const double tolerance = (clip_.is_skinned() ? 0.25 : 0.04) * fit_.hips_height;
    fit_.stands = std::ranges::all_of(fit_.feet, [&](int foot) {
      const Vec3 gap =
          own(foot) - own(pairing_.hips) - fit_.scale * (other(foot) - other(pairing_.hips));
      return std::abs(gap.dot(fit_.up)) < tolerance;
    });
  }

  [[nodiscard]] bool has_same_build() const {
    const auto alike = std::ranges::count_if(paired_, [&](int joint) {
      const int above = pairing_.above[joint];
      if (above < 0) return true;
      const double length = (own(joint) - own(above)).norm();
      return std::abs(length - fit_.scale * (other(joint) - other(above)).norm()) <= 0.01 * length;
    });
    return 3 * alike > 2 * std::ssize(paired_);
  }

  /// The turn that points a joint's bones as its partner's point, after its parent's turn.
  [[nodiscard]] Mat3 aimed(int joint, const Mat3& inherited) const {
    std::vector<std::pair<Vec3, Vec3>> bones;
    Mat3 products = Mat3::Zero();
    for (const int child : pairing_.below[joint]) {
      const Vec3 mine = inherited * (own(child) - own(joint));
      const Vec3 theirs = fit_.scale * (other(child) - other(joint));
      if (std::min(mine.norm(), theirs.norm()) <= 1e-4 * (own(joint).norm() + fit_.hips_height))
        continue;
      const auto& [from, to] = bones.emplace_back(mine.normalized(), theirs.normalized());
      products += to * from.transpose();
    }
    if (bones.empty()) return inherited;
    const bool is_fan = std::ranges::any_of(bones, [&](const auto& bone) {
      return bone.first.cross(bones[0].first).norm() > 0.3 &&
             bone.second.cross(bones[0].second).norm() > 0.3;
    });
    // Bones in about one line, such as a spine and a tail, turn as their mean does.
    Vec3 line = Vec3::Zero();
    for (const auto& bone : bones) line += bone.first.dot(bones[0].first) * bone.first;
    const Mat3 turn = is_fan ? procrustes_rotation(products)
                             : Eigen::Quaterniond::FromTwoVectors(line, products * bones[0].first)
                                   .toRotationMatrix();
    // Where bones fan out, as from hips or a palm, a small turn is a difference of build, not pose.
    constexpr double kBuildDegrees = 20;
    const bool is_build = is_fan && fit_.stands && degrees_of(turn) < kBuildDegrees;
    return is_build ? inherited : Mat3(turn * inherited);
  }

  [[nodiscard]] bool stays_flat(int joint) const {
    return fit_.stands && std::ranges::count(fit_.feet, joint) > 0;
  }

  void find_offsets() {
    std::vector<Mat3> turns(character_.joints.size(), Mat3::Identity());
    fit_.offsets = turns;
    for (const int joint : paired_) {
      // The hips' ancestors have no bone to aim. A foot stays flat, however its own bone slopes.
      if (pairing_.is_under_hips(joint) && !stays_flat(joint))
        turns[joint] =
            aimed(joint, joint == pairing_.hips ? turns[joint] : turns[pairing_.above[joint]]);
      fit_.offsets[joint] =
          (fit_.turn * axes_of(clip_.joints[pairing_.source[joint]].bind)).transpose() *
          turns[joint] * axes_of(character_.joints[joint].bind);
    }
  }

  // A saved pose does not show how its bones were twisted at rest. But if the two skeletons give
  // their bones the same axes, no rest is needed.
  void share_axes_if_alike() {
    constexpr double kAlikeDegrees = 25;
    constexpr double kMostTwistDegrees = 75;
    const auto is_within = [&](int joint, double degrees) {
      return fit_.offsets[joint].determinant() > 0 && degrees_of(fit_.offsets[joint]) < degrees;
    };
    const auto alike =
        std::ranges::count_if(paired_, [&](int joint) { return is_within(joint, kAlikeDegrees); });
    if (2 * alike < std::ssize(paired_)) return;
    for (const int joint : paired_) {
      if (is_within(joint, kMostTwistDegrees)) fit_.offsets[joint].setIdentity();
    }
  }

  const Character& character_;
  const Character& clip_;
  const Pairing& pairing_;
  std::vector<int> paired_;
  RestFit fit_;
};

}  // namespace

RestFit fit_rests(const Character& character, const Character& clip, const Pairing& pairing,
                  const Vec3& up, const SpaceChange& declared) {
  return RestFitter(character, clip, pairing).fit(up, declared);
}

}  // namespace sinew::job
