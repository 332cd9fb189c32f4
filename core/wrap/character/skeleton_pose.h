#pragma once

#include "core/wrap/character/curve_skeleton.h"
#include "core/wrap/character/deformation_graph.h"

namespace sinew {

/// One of the two bodies of a wrap. Nothing is owned.
struct SkeletalBody {
  const LimbTree& tree;
  const CurveSkeleton& skeleton;
};

/// The turn that best takes the source's head and the starts of its limbs to the target's. `guess`
/// settles what they leave open.
[[nodiscard]] Mat3 trunk_turn(const LimbTree& source, const LimbTree& target,
                              const std::vector<LimbPair>& pairs, const Mat3& guess);

/// Poses the source's graph so that its rings lie around the target's, and its head on the
/// target's head. No closest points are used below the head, so the poses may differ by any amount.
void pose_by_skeleton(const SkeletalBody& source, const SkeletalBody& target, const Mat3& trunk,
                      DeformationGraph& graph);

}  // namespace sinew
