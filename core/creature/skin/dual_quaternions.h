#pragma once

#include <vector>

#include "core/creature/skin/body.h"

namespace sinew {

/// Gives back the volume that linear blend skinning loses at a joint, by dual quaternions: Kavan,
/// Collins, Žára and O'Sullivan, 2008. As a correction, it keeps morphs and stretched bones.
class DualQuaternionCorrection {
 public:
  DualQuaternionCorrection(const SkinMesh& skin, const Character& character);

  /// Corrects the linearly skinned vertices of `carried`, and sets its rotations. The `motions`
  /// are rigid.
  void apply(const SkinBody& body, const JointMotions& motions, CarriedSkin& carried) const;

 private:
  Eigen::MatrixXi influences_;  // A column for each vertex, the heaviest first.
  Eigen::MatrixXd weights_;
  std::vector<Vec3> pivots_;
};

}  // namespace sinew
