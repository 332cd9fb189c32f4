#pragma once

#include <array>
#include <vector>

#include "core/tail/controls.h"
#include "core/tail/rotations.h"

namespace sinew::tail {

/// The segments of a spoke, which is one unit long.
constexpr int kSegments = 24;

/// A chain of rotations, and not of positions, so that nothing can stretch it.
struct Spoke {
  /// From the tail's origin, in lengths. The spoke's root is the hub's radius along it from here.
  Vec3 hub = Vec3::Zero();
  std::array<Rotation, kSegments + 1> rotations;
};

struct Spokes {
  Vec3 origin;  ///< In the scene.
  std::vector<Spoke> all;
};

struct SpokeSizes {
  double length;      ///< In scene units.
  double hub_radius;  ///< In lengths.
};

/// The spokes at one time, with their dynamics and the robe's hold. Dynamics are a damped spring
/// summed over the last half second, so they need no state.
[[nodiscard]] Spokes pose_spokes(const Animation& animation, const Controls& now, double seconds,
                                 const SpokeSizes& sizes);

}  // namespace sinew::tail
