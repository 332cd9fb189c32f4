#include "core/tail/controls.h"

#include <algorithm>

#include "core/base/ranges.h"

namespace sinew::tail {
namespace {

constexpr double kLargestAngle = 1e6;

void validate_spokes(const Controls& c) {
  const auto count = static_cast<int>(c.guides ? c.guides->element_count() : std::ssize(c.spokes));
  if (count < 2 || count > 64) {
    throw InputError(fmt::format("{} has {} spokes, and needs from 2 to 64.",
                                 c.guides ? c.guides->source + ": it" : "The tail", count));
  }
  if (c.guides && c.guides->kind != Kind::kCurves)
    throw InputError(c.guides->source + ": spokes must be curves.");
  for (const SpokeControls& spoke : c.spokes) {
    for (const double angle :
         {spoke.fan, spoke.lift, spoke.roll, spoke.bend, spoke.curl, spoke.twist})
      require_in_range("A spoke's angle", angle, -kLargestAngle, kLargestAngle);
    for (const Vec3& joint : spoke.joints)
      require_in_range("A joint's angle", joint.norm(), 0, kLargestAngle);
  }
}

void validate_placement(const Controls& c) {
  require_in_range("bias", c.bias, 0.01, 0.99);
  require_in_range("bunch", c.bunch, 0, 1);
  require_in_range("bunch_at", c.bunch_at, 0, 1);
  require_in_range("spread", c.spread, 0, 1);
  for (const Gather& gather : c.gathers) {
    require_in_range("A gather's place", gather.at, 0, 1);
    require_in_range("A gather's radius", gather.radius, 0.01, 1);
    require_in_range("A gather's amount", gather.amount, -1, 1);
  }
  double gaps = 0;
  for (const Split& split : c.splits) {
    if (!(split.at >= 0 && split.at <= 1)) {
      throw InputError(
          fmt::format("A split at {} is outside the tail, which runs from 0 to 1.", split.at));
    }
    require_in_range("A split's gap", split.gap, 0, 0.9);
    gaps += split.gap;
  }
  require_in_range("The sum of the splits' gaps", gaps, 0, 0.9);
}

}  // namespace

std::vector<LayerLayout> usual_layers(int count) {
  require_in_range("The number of layers", count, 1, 32);
  std::vector<LayerLayout> layers(count);
  for (int k = 1; k < count; ++k) {
    const double depth = k / std::max(count - 1.0, 2.0);
    layers[k] = {34 - 18 * depth, 1 - 0.55 * depth};
  }
  layers[0].share = 34;
  return layers;
}

void validate(const Controls& c) {
  require_in_range("The distance of translate", c.position.norm(), 0, 1e15);
  require_in_range("length", c.length.value_or(1), 1e-12, 1e12);
  require_in_range("fan", c.fan, 0, 360);
  for (const double angle :
       {c.rotate.norm(), c.lift, c.swing, c.roll, c.cup, c.bend, c.curl, c.twist})
    require_in_range("An angle of the tail", angle, -kLargestAngle, kLargestAngle);
  validate_spokes(c);
  validate_placement(c);
  require_in_range("count", c.count.value_or(0), 0, 1e9);
  require_in_range("dynamics", c.dynamics, 0, 1);
  require_in_range("dynamics_frequency", c.dynamics_frequency, 1, 4);
  require_in_range("dynamics_damping", c.dynamics_damping, 0.2, 0.95);
  require_in_range("sway", c.sway, 0, 0.5);
  require_in_range("sway_frequency", c.sway_frequency, 0, 100);
  require_in_range("sway_overshoot", c.sway_overshoot, 0, 1);
  require_in_range("bow", c.bow, 0, 10);
  for (const double share : c.bow_profile) require_in_range("bow_profile", share, 0, 1);
  require_in_range("layer_gap", c.layer_gap, 0, 0.1);
  require_in_range("robe_length", c.robe_length, 0.01, 1);
  require_in_range("robe_opening", c.robe_opening, 0, 360);
  require_in_range("robe_hold", c.robe_hold, 0, 1);
}

}  // namespace sinew::tail
