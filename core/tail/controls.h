#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/report.h"
#include "core/parameters/tail.h"

// The node `tail` in docs/nodes.md describes each control, with its unit and range.
namespace sinew::tail {

class Obstacle;

struct LayerLayout {
  double share = parameters::Tail::Layer::kShare.default_value;
  double length = parameters::Tail::Layer::kLength.default_value;
};

/// From the back of the fan to its face, each with fewer and shorter feathers.
[[nodiscard]] std::vector<LayerLayout> usual_layers(int count);

/// What does not change with time.
struct Layout {
  int count = static_cast<int>(parameters::Tail::kCount.default_value);
  std::vector<LayerLayout> layers = usual_layers(parameters::Tail::kLayerCount.default_value);
  int joints = parameters::Tail::kJointCount.default_value;
  std::uint32_t seed = 0;
  double variation = parameters::Tail::kVariation.default_value;
};

/// Added to one spoke, on top of the whole tail's controls.
struct SpokeControls {
  double fan = parameters::Tail::Spoke::kFan.default_value;
  double lift = parameters::Tail::Spoke::kLift.default_value;
  double roll = parameters::Tail::Spoke::kRoll.default_value;
  double bend = parameters::Tail::Spoke::kBend.default_value;
  double curl = parameters::Tail::Spoke::kCurl.default_value;
  double twist = parameters::Tail::Spoke::kTwist.default_value;
  std::vector<Vec3> joints;  ///< The curl, bend and twist of each of any number of even joints.
};

struct Split {
  double at = parameters::Tail::Split::kAt.default_value;
  double gap = parameters::Tail::Split::kGap.default_value;
};

struct Gather {
  double at = parameters::Tail::Gather::kAt.default_value;
  double radius = parameters::Tail::Gather::kRadius.default_value;
  double amount = parameters::Tail::Gather::kAmount.default_value;
};

/// Everything that may change with time. At rest the tail lies flat along -Z, with its face up.
struct Controls {
  Vec3 position = Vec3::Zero();
  Vec3 rotate = Vec3::Zero();    ///< About X, then Y, then Z.
  std::optional<double> length;  ///< Of the longest feather. By default, that of its mesh.

  double fan = parameters::Tail::kFan.default_value;
  double lift = parameters::Tail::kLift.default_value;
  double swing = parameters::Tail::kSwing.default_value;
  double roll = parameters::Tail::kRoll.default_value;
  double cup = parameters::Tail::kCup.default_value;
  double bend = parameters::Tail::kBend.default_value;
  double curl = parameters::Tail::kCurl.default_value;
  double twist = parameters::Tail::kTwist.default_value;
  std::vector<SpokeControls> spokes = std::vector<SpokeControls>(5);
  /// Curves from root to tip, in order across the tail, that take the place of the controls above.
  std::optional<Geometry> guides;

  std::optional<double> count;  ///< Feathers past it shrink away. By default, all show.
  double bias = parameters::Tail::kBias.default_value;
  double bunch = parameters::Tail::kBunch.default_value;
  double bunch_at = parameters::Tail::kBunchAt.default_value;
  double spread = parameters::Tail::kSpread.default_value;
  std::vector<Gather> gathers;
  std::vector<Split> splits;

  double dynamics = parameters::Tail::kDynamics.default_value;
  double dynamics_frequency = parameters::Tail::kDynamicsFrequency.default_value;
  double dynamics_damping = parameters::Tail::kDynamicsDamping.default_value;
  double sway = parameters::Tail::kSway.default_value;
  double sway_frequency = parameters::Tail::kSwayFrequency.default_value;
  double sway_overshoot = parameters::Tail::kSwayOvershoot.default_value;

  double bow = parameters::Tail::kBow.default_value;
  /// The share of its bow that a feather keeps, as its neighbours go from touching to a vane's
  /// width away. None means a smooth step.
  std::vector<double> bow_profile;
  double layer_gap = parameters::Tail::kLayerGap.default_value;

  double robe_length = parameters::Tail::kRobeLength.default_value;
  double robe_opening = parameters::Tail::kRobeOpening.default_value;
  double robe_hold = parameters::Tail::kRobeHold.default_value;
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
