#pragma once

#include <vector>

#include "core/creature/muscle.h"
#include "core/creature/skinning.h"

namespace sinew {

/// The joints that carry each attachment of each muscle in turn.
class JointAttachments {
 public:
  /// Throws InputError, naming the muscle, for an unknown joint.
  JointAttachments(const std::vector<Muscle>& muscles, const Character& character);

  [[nodiscard]] const std::vector<int>& joints() const { return joints_; }
  /// Each attachment's transform from the rest pose.
  [[nodiscard]] std::vector<Eigen::Affine3d> maps(const JointMotions& motions) const;

 private:
  struct Carrier {
    int joint;
    int second_joint;
    double second_share;
    Vec3 hinge;
  };
  std::vector<Carrier> carriers_;
  std::vector<int> joints_;
};

}  // namespace sinew
