#pragma once

#include <optional>
#include <vector>

#include "core/spatial/nearest_points.h"
#include "core/wearing/head_joints.h"

namespace sinew {

/// The weights of a neck and trunk, extended smoothly into the space around them. They name only
/// the head and the spine, so hair that passes an arm takes nothing from it.
class TrunkWeights {
 public:
  /// `body` is the character's skin and clothes.
  TrunkWeights(const RiggedSurface& body, const HeadJoints& joints, const Anatomy& anatomy,
               const Skull& skull);

  /// From 0 to 1: how far a point of hair has left the head, and its root, for the trunk.
  [[nodiscard]] double share_at(const Vec3& place, double distance_from_root) const;
  /// They sum to 1. Only for a place whose share is over 0.
  [[nodiscard]] WeightSum weights_at(const Vec3& place) const;

 private:
  /// The trunk's surface within one cell of a grid.
  struct Patch {
    double area = 0;
    Vec3 moment = Vec3::Zero();
    WeightSum weights;  // Times area.
  };
  struct Surfaces {
    ClosestPointQuery head;
    ClosestPointQuery trunk;
    NearestPoints<3> patches;
  };

  void gather_patches(const RiggedSurface& body, const HeadJoints& joints,
                      const std::vector<int>& triangles);

  Vec3 origin_;
  double blend_length_;
  std::vector<Patch> patches_;
  std::optional<Surfaces> surfaces_;  // None if no joint but the head's moves a trunk.
};

}  // namespace sinew
