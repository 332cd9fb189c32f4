#pragma once

#include <vector>

#include "core/creature/skinning.h"

// Muscles and skin are solved on a skeleton with no scale, and then scaled as plain skinning is. So
// they are the same at any size, in any proportions and in a mirror, and vanish with their joints.
namespace sinew {

struct JointShare {
  int joint;
  double weight;
};
/// The joints that carry one place. Their weights sum to 1, or there are none.
using JointShares = std::vector<JointShare>;

[[nodiscard]] JointShares joint_shares(const Character& character, int point);

/// For each place, the shares of the nearest place on the character's mesh, which must have faces.
[[nodiscard]] std::vector<JointShares> joint_shares_near(const Character& character,
                                                         const Positions& places);

/// The transform between the unscaled pose and the scene, around one place.
struct LocalScale {
  Vec3 unscaled;  ///< Where plain skinning puts the place in the unscaled pose.
  Vec3 scaled;    ///< Where plain skinning puts it in the scene.
  Mat3 map;       ///< Takes an offset from `unscaled` to one from `scaled`.
  /// 1, falling to 0 between joints of very different sizes, where an offset has no one size.
  double evenness = 1;
  Mat3 inverse;  ///< The `bounded_inverse` of `map`.

  [[nodiscard]] Vec3 to_scene(const Vec3& position) const {
    return scaled + evenness * (map * (position - unscaled));
  }
  [[nodiscard]] Vec3 from_scene(const Vec3& position) const {
    return unscaled + evenness * (inverse * (position - scaled));
  }
};

/// One pose of a skeleton, taken apart into rigid motions and scales.
class UnscaledPose {
 public:
  /// `trunk` comes from `trunk_joint`. `unshrunk` comes from `unshrunk_motions`, or is empty. Only
  /// the `wanted` joints and their ancestors need be right; an empty list means all.
  UnscaledPose(const std::vector<Joint>& joints, int trunk, const JointMotions& motions,
               const JointMotions& unshrunk, const std::vector<int>& wanted = {});

  [[nodiscard]] const JointMotions& rigid() const { return rigid_; }
  /// The stretch of the whole body, which may mirror but does not turn. It can be inverted.
  [[nodiscard]] const Eigen::Affine3d& to_scene() const { return to_scene_; }
  [[nodiscard]] bool is_mirrored() const { return to_scene_.linear().determinant() < 0; }
  /// Whether `to_scene` is all the scale that there is.
  [[nodiscard]] bool is_even() const { return motions_.empty(); }

  /// Around the place that is at `rest` at rest. The pose must not be even.
  [[nodiscard]] LocalScale scale_at(const JointShares& shares, const Vec3& rest) const;

 private:
  JointMotions rigid_;
  JointMotions motions_;
  Eigen::Affine3d to_scene_ = Eigen::Affine3d::Identity();
  Mat3 from_scene_ = Mat3::Identity();
};

/// The inverse of `map`, where it shrinks nothing to near `least`. Beyond that it fades to zero:
/// Tikhonov regularisation.
[[nodiscard]] Mat3 bounded_inverse(const Mat3& map, double least);

}  // namespace sinew
