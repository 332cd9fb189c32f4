#pragma once

#include <vector>

#include "client/job/clips/pairing.h"
#include "core/geometry/space.h"

namespace sinew::job {

/// How a clip's skeleton at rest compares with a character's.
struct RestFit {
  Vec3 up = Vec3::UnitY();       ///< In the character's space.
  Mat3 turn = Mat3::Identity();  ///< From the clip's axes to the character's.
  double scale = 1;              ///< Of the character's legs, or else its bones, to the clip's.
  /// Whether the clip's skeleton rests as the character does, and not in some pose of the clip.
  bool stands = true;
  bool has_same_build = false;  ///< Whether most bones have one length in both, but for `scale`.
  /// Projects onto the directions in which motion counts from the two rests. In any other it counts
  /// from the origin.
  Mat3 anchored = Mat3::Identity();
  std::vector<int> feet;   ///< The character's paired joints near the ground.
  double hips_height = 0;  ///< Above the lowest of those.
  /// For each paired joint: its axes, in those of its partner.
  std::vector<Mat3> offsets;
};

/// `declared` is what the two files' axes and units say. The skeletons overrule it where they
/// clearly face or stand otherwise, and always in size.
[[nodiscard]] RestFit fit_rests(const Character& character, const Character& clip,
                                const Pairing& pairing, const Vec3& up,
                                const SpaceChange& declared);

}  // namespace sinew::job
