#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/report.h"

// Angles are in degrees. A place across the tail runs from 0, on the character's left, to 1.
namespace sinew::tail {

class Obstacle;

struct LayerLayout {
  double share = 1;   ///< Of the feathers, against the other layers.
  double length = 1;  ///< Up to 1.
};

/// From the back of the fan to its face, each with fewer and shorter feathers.
[[nodiscard]] std::vector<LayerLayout> usual_layers(int count);

/// What does not change with time.
struct Layout {
  int count = 100;  ///< The most that ever show.
  std::vector<LayerLayout> layers = usual_layers(4);
  int joints = 20;
  std::uint32_t seed = 0;
  double variation = 1;  ///< Of length, width, bow, place and colour, from 0 to 2.
};

constexpr int kMostFeathers = 10'000;

/// Added to one spoke, on top of the whole tail's controls.
struct SpokeControls {
  double fan = 0;  ///< Sideways.
  double lift = 0;
  double roll = 0;
  double bend = 0;  ///< This and the next two are spread along it.
  double curl = 0;
  double twist = 0;
  std::vector<Vec3> joints;  ///< The curl, bend and twist of each of any number of even joints.
};

struct Split {
  double at = 0.5;
  double gap = 0;  ///< A share of the fan.
};

struct Gather {
  double at = 0.5;
  double radius = 0.2;
  double amount = 0;  ///< Up to 1 bunches the feathers there, and down to -1 spreads them.
};

/// Everything that may change with time. At rest the tail lies flat along -Z, with its face up.
struct Controls {
  Vec3 position = Vec3::Zero();
  Vec3 rotate = Vec3::Zero();    ///< About X, then Y, then Z.
  std::optional<double> length;  ///< Of the longest feather. By default, that of its mesh.

  double fan = 120;
  double lift = 0;
  double swing = 0;
  double roll = 0;
  double cup = 0;   ///< Raises each spoke out of the fan's plane.
  double bend = 0;  ///< Sideways. This and the next two are spread along the tail.
  double curl = 0;  ///< Of each spoke, towards the tail's face.
  double twist = 0;
  std::vector<SpokeControls> spokes = std::vector<SpokeControls>(5);
  /// Curves from root to tip, in order across the tail, that take the place of the controls above.
  std::optional<Geometry> guides;

  std::optional<double> count;  ///< Feathers past it shrink away. By default, all show.
  double bias = 0.5;            ///< Where the middle feather goes.
  double bunch = 0;             ///< From 0 to 1, towards `bunch_at`.
  double bunch_at = 0.5;
  double spread = 0;  ///< A share of the fan, past the outer spokes.
  std::vector<Gather> gathers;
  std::vector<Split> splits;

  double dynamics = 0;  ///< How much the spokes lag and overshoot, from 0 to 1.
  double dynamics_frequency = 2;
  double dynamics_damping = 0.4;
  double sway = 0;  ///< Of the tips within their layer, as a share of the fan.
  double sway_frequency = 0.5;
  double sway_overshoot = 0;  ///< At 0 the outer feathers hold still.

  double bow = 1;
  /// The share of its bow that a feather keeps, as its neighbours go from touching to a vane's
  /// width away. None means a smooth step.
  std::vector<double> bow_profile;
  double layer_gap = 0.003;  ///< This and the next are shares of the length.

  double robe_length = 0.3;
  double robe_opening = 40;  ///< The widest that the fan is under the robe,
  double robe_hold = 0;      ///< if this is 1.
};

using Animation = std::function<Controls(double seconds)>;

/// What the tail must stay clear of. Either may be null.
struct Surroundings {
  const Obstacle* ground = nullptr;
  const Obstacle* robe = nullptr;
};

/// Throws InputError, naming the control, for one that makes no sense.
void validate(const Controls& controls);

}  // namespace sinew::tail
