#include "core/geometry/rebinding.h"

#include <Eigen/SVD>

#include <algorithm>
#include <cmath>

#include "core/geometry/pose.h"
#include "core/geometry/surface_maps.h"

namespace sinew {
namespace {

/// The weighted first and second moments of points, and of where they went.
class PairMoments {
 public:
  void add(const Vec3& from, const Vec3& to, double weight) {
    weight_ += weight;
    from_ += weight * from;
    to_ += weight * to;
    spread_ += weight * from * from.transpose();
    cross_ += weight * to * from.transpose();
  }

  [[nodiscard]] Mat3 spread() const { return spread_ - from_ * from_.transpose() / weight_; }
  [[nodiscard]] Mat3 cross() const { return cross_ - to_ * from_.transpose() / weight_; }

  /// The affine map of least squares. Across a flat set of points, it is `prior`.
  [[nodiscard]] Eigen::Affine3d affine_fit(const Mat3& prior) const {
    const double slack = 1e-4 * spread().trace();
    return through_centres(slack > 0 ? Mat3((cross() + slack * prior) *
                                            (spread() + slack * Mat3::Identity()).inverse())
                                     : prior);
  }

  [[nodiscard]] Eigen::Affine3d through_centres(const Mat3& linear) const {
    Eigen::Affine3d map(linear);
    map.translation() = (to_ - linear * from_) / weight_;
    return map;
  }

 private:
  double weight_ = 0;
  Vec3 from_ = Vec3::Zero();
  Vec3 to_ = Vec3::Zero();
  Mat3 spread_ = Mat3::Zero();
  Mat3 cross_ = Mat3::Zero();
};

/// Carries places inside a mesh by moving least squares (Schaefer et al. 2006).
class JointCarrier {
 public:
  JointCarrier(const Character& character, const Positions& from, const Positions& to)
      : character_(character), from_(from), to_(to) {
    constexpr std::int64_t kMostPairs = 20'000'000;  // Of a joint and a point.
    stride_ = 1 + from.cols() * std::ssize(character.joints) / kMostPairs;
    PairMoments all;
    for (Eigen::Index k = 0; k < from.cols(); ++k)
      all.add(from.col(k) - from.col(0), to.col(k) - to.col(0), 1);
    const Eigen::JacobiSVD<Mat3> svd(all.cross(), Eigen::ComputeFullU | Eigen::ComputeFullV);
    Mat3 left = svd.matrixU();
    if ((left * svd.matrixV().transpose()).determinant() < 0) left.col(2) *= -1;
    const Mat3 rotation = left * svd.matrixV().transpose();
    const double scale = (rotation.transpose() * all.cross()).trace() / all.spread().trace();
    if (std::isfinite(scale) && scale > 0) overall_ = {Eigen::Quaterniond(rotation), scale};
    linear_ = all.affine_fit(overall_.scale * overall_.turn.toRotationMatrix()).linear();
    near_ = std::max(1e-6 * all.spread().trace() / static_cast<double>(from.cols()), 1e-100);
  }

  /// The turn and the scale of the whole mesh.
  [[nodiscard]] const KeyChange& overall() const { return overall_; }
  [[nodiscard]] const Mat3& linear() const { return linear_; }

  /// The points that a joint or its parent moves count most, so a hand beside a hip leaves it be.
  [[nodiscard]] Vec3 carried(int joint, const Vec3& place) const {
    constexpr double kStranger = 1e-3;
    const int parent = character_.joints[joint].parent;
    PairMoments around;
    for (Eigen::Index k = 0; k < from_.cols(); k += stride_) {
      double share = kStranger;
      for (Eigen::Index row = 0; row < character_.weights.rows(); ++row) {
        const int own = character_.influences(row, k);
        if (own == joint || own == parent) share += character_.weights(row, k);
      }
      const Vec3 offset = from_.col(k) - place;
      const double nearness = near_ / (offset.squaredNorm() + near_);
      around.add(offset, to_.col(k) - to_.col(0), share * nearness * nearness);
    }
    return to_.col(0) + around.affine_fit(linear_).translation();
  }

 private:
  const Character& character_;
  const Positions& from_;
  const Positions& to_;
  Eigen::Index stride_ = 1;
  KeyChange overall_;
  Mat3 linear_;
  double near_ = 0;  // A squared distance, within which points count alike.
};

Rebinding with_changed_keys(Character character, std::vector<KeyChange> changes) {
  for (std::size_t k = 0; k < changes.size(); ++k) {
    Joint& joint = character.joints[k];
    joint.translation = changes[k].translation(joint.translation);
    joint.rotation = changes[k].rotation(joint.rotation);
  }
  change_keys(character.channels, changes);
  return {std::move(character), std::move(changes)};
}

/// Where the joints are once the changes apply to their places in their parents.
JointMotions changed_places(const Character& character, const JointMotions& places,
                            const std::vector<KeyChange>& changes) {
  JointMotions changed = places;
  for (std::size_t k = 0; k < places.size(); ++k) {
    const int parent = character.joints[k].parent;
    Eigen::Affine3d local = parent < 0 ? places[k] : places[parent].inverse() * places[k];
    local.linear() = changes[k].turn * local.linear();
    local.translation() = changes[k].translation(local.translation());
    changed[k] = parent < 0 ? local : changed[parent] * local;
  }
  return changed;
}

JointMotions motions_between(const JointMotions& binds, JointMotions places) {
  for (std::size_t k = 0; k < places.size(); ++k) places[k] = places[k] * binds[k].inverse();
  return places;
}

void map_morphs(std::vector<Morph>& morphs, const std::vector<Mat3>& gradients) {
  for (Morph& morph : morphs) {
    for (int k = 0; k < morph.offsets.cols(); ++k) {
      morph.offsets.col(k) =
          (gradients[morph.points[k]] * morph.offsets.col(k).cast<double>()).cast<float>();
    }
  }
}

/// A joint that is keyed to almost none of its usual size gets that size, so it can be inverted.
/// The usual size may itself be small, as for a character in centimetres under a scale of 0.01.
std::vector<Joint> whole_joints(const Character& character, double seconds) {
  constexpr double kShrunk = 0.02;
  std::vector<Joint> joints = posed_joints(character, seconds, Scales::kAsKeyed);
  for (std::size_t k = 0; k < joints.size(); ++k) {
    for (int axis = 0; axis < 3; ++axis) {
      const double usual = character.joints[k].scale[axis];
      double& size = joints[k].scale[axis];
      if (std::abs(size) <= kShrunk * std::abs(usual)) size = usual != 0 ? usual : 1;
    }
  }
  return joints;
}

JointMotions places_of_all(const Character& character, double seconds) {
  return joint_places({.joints = whole_joints(character, seconds)}, seconds,
                      std::vector<char>(character.joints.size(), 1), Scales::kAsKeyed);
}

/// Each joint's keys shift by as much as it has moved within its parent.
std::vector<KeyChange> changes_to_follow(const JointCarrier& carrier, const Character& character,
                                         const JointMotions& places) {
  const KeyChange& overall = carrier.overall();
  std::vector<KeyChange> changes(places.size(), {.scale = overall.scale});
  std::vector<Vec3> carried(places.size());
  for (int k = 0; k < std::ssize(places); ++k) {
    carried[k] = carrier.carried(k, places[k].translation());
    const int parent = character.joints[k].parent;
    if (parent < 0) {
      changes[k] = {overall.turn, overall.scale,
                    carried[k] - overall.translation(places[k].translation())};
      continue;
    }
    const Vec3 bone = places[k].translation() - places[parent].translation();
    const Vec3 new_bone = overall.turn.conjugate() * (carried[k] - carried[parent]);
    changes[k].shift = places[parent].linear().inverse() * (new_bone - overall.scale * bone);
  }
  return changes;
}

}  // namespace

void change_keys(std::vector<Channel>& channels, const std::vector<KeyChange>& changes) {
  for (Channel& channel : channels) {
    const bool is_rotation = channel.target == Channel::Target::kRotation;
    if (!is_rotation && channel.target != Channel::Target::kTranslation) continue;
    const KeyChange& change = changes[channel.index];
    const bool has_slopes = channel.interpolation == Channel::Interpolation::kCubic;
    for (std::size_t k = 0; k < channel.values.size() / channel.width(); ++k) {
      float* numbers = &channel.values[k * channel.width()];
      if (is_rotation) {
        Eigen::Map<Eigen::Quaternionf> rotation(numbers);
        rotation = change.rotation(rotation.cast<double>()).cast<float>();
        continue;
      }
      Eigen::Map<Eigen::Vector3f> vector(numbers);
      const Vec3 moved = change.translation(vector.cast<double>());
      vector = (has_slopes && k % 3 != 1 ? Vec3(moved - change.shift) : moved).cast<float>();
    }
  }
}

Rebinding rebind(const Character& character, const Geometry& reshaped,
                 std::optional<double> seconds) {
  require_same_topology(character.mesh, reshaped);
  JointMotions binds;
  for (const Joint& joint : character.joints) binds.push_back(joint.bind);
  const JointMotions places = seconds ? places_of_all(character, *seconds) : binds;
  const Positions morphed = morphed_positions(character, seconds);
  Positions seen = morphed;
  const JointMotions motions = motions_between(binds, places);
  for (int k = 0; k < seen.cols(); ++k)
    seen.col(k) = Eigen::Affine3d(blended_motion(character, motions, k)) * Vec3(seen.col(k));

  Positions points = reshaped.positions();
  const JointCarrier carrier(character, seen, points);
  Rebinding result = with_changed_keys(character, changes_to_follow(carrier, character, places));
  const JointMotions new_binds = changed_places(character, binds, result.changes);
  for (std::size_t k = 0; k < binds.size(); ++k) result.character.joints[k].bind = new_binds[k];

  // Back from the pose that was reshaped to the bind pose, and then out of the morphs.
  const JointMotions new_motions =
      motions_between(new_binds, changed_places(character, places, result.changes));
  Positions unposed = points;
  for (int k = 0; k < points.cols(); ++k) {
    const Eigen::Affine3d motion(blended_motion(character, new_motions, k));
    if (is_invertible(motion)) unposed.col(k) = motion.inverse() * Vec3(points.col(k));
  }
  const Positions morphing = morphed - character.mesh.positions();
  const std::vector<Mat3> gradients = deformation_gradients(
      deformed(character.mesh, morphed), deformed(character.mesh, unposed), carrier.linear());
  for (int k = 0; k < points.cols(); ++k) unposed.col(k) -= gradients[k] * morphing.col(k);
  map_morphs(result.character.morphs, gradients);
  result.character.mesh = deformed(reshaped, unposed);
  return result;
}

Rebinding rebind_in_pose(const Character& character, const Geometry& posed, double seconds,
                         const SpaceChange& placing) {
  require_same_topology(character.mesh, posed);
  std::vector<KeyChange> changes(character.joints.size(), {.scale = placing.scale});
  for (std::size_t k = 0; k < changes.size(); ++k) {
    if (character.joints[k].parent < 0)
      changes[k] = {Eigen::Quaterniond(placing.turn), placing.scale, placing.offset};
  }
  Rebinding result = with_changed_keys(character, std::move(changes));
  Character& own = result.character;
  const JointMotions places = places_of_all(own, seconds);
  own.joints = whole_joints(own, seconds);
  for (std::size_t k = 0; k < places.size(); ++k) own.joints[k].bind = places[k];
  map_morphs(own.morphs,
             deformation_gradients(character.mesh, posed, placing.scale * placing.turn));
  for (Morph& morph : own.morphs) morph.weight = 0;  // They are in the points already.
  own.mesh = posed;
  return result;
}

}  // namespace sinew
