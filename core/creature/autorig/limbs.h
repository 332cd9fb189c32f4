#pragma once

#include <stop_token>
#include <vector>

#include "core/creature/autorig/flesh.h"

namespace sinew {

/// A long bone, such as a thigh. A share is a place along it: 0 at `start` and 1 at `end`.
struct LimbSegment {
  Vec3 start;
  Vec3 end;
  std::vector<int> joints;     ///< More than one where the rig splits it to spread a twist.
  std::vector<double> shares;  ///< The share at which each joint starts.
  Vec3 inside;                 ///< The unit vector across it, towards the inside of the bend.
  std::vector<FleshSection> sections;  ///< Evenly from start to end.

  [[nodiscard]] double length() const { return (end - start).norm(); }
  [[nodiscard]] Vec3 along() const { return (end - start).normalized(); }
  [[nodiscard]] int joint_at(double share) const;
  [[nodiscard]] FleshSection section_at(double share) const;
  [[nodiscard]] FleshSection section_beside(const Vec3& place) const {
    return section_at((place - start).dot(along()) / length());
  }
};

/// An arm or a leg: two long bones and the hinge between them.
struct Limb {
  LimbSegment upper;
  LimbSegment lower;
  int end_joint = -1;    ///< The wrist or ankle, or -1 if the skeleton stops short of one.
  Vec3 axis;             ///< Turning the lower segment about this unit vector closes the hinge.
  double rest_bend = 0;  ///< Radians from straight.
  double most_bend = 0;  ///< The greatest bend in the clip, in radians from straight.
};

struct BodyPlan {
  std::vector<Limb> limbs;
  std::vector<bool> is_extremity;  ///< For each joint: it is in a hand, a foot or the head.
};

/// Reads the skeleton by its shape, its weights and its motion, and never by its names.
[[nodiscard]] BodyPlan find_limbs(const Character& character, const Flesh& flesh,
                                  const std::stop_token& stop = {});

}  // namespace sinew
