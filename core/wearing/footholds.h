#pragma once

#include <vector>

#include "core/wearing/head_joints.h"

namespace sinew {

/// The places on a character's skin that its hair grows from.
struct Footholds {
  struct Root {
    int point = 0;  ///< Of the hair.
    SurfacePoint on_skin;
  };
  std::vector<Root> roots;
  /// For each point of the hair. It is -1 in a piece that only hangs among others, such as a link
  /// of a braid.
  std::vector<int> root_of_point;
};

/// How far hair goes with the details of its root's motion, such as a blink or the twitch of an
/// ear: from 1 near the root to 0, since those must not swing a whole lock.
[[nodiscard]] double nearness_to_root(double distance, double skull_radius);

/// A strand has one root. A piece of a mesh has all its points that grow from the skin, and each of
/// its other points belongs to the nearest of those.
[[nodiscard]] Footholds find_footholds(const Geometry& hair, const RiggedSurface& skin,
                                       const HeadJoints& joints, const Skull& skull);

}  // namespace sinew
