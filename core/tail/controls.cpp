#include "core/tail/controls.h"

#include <algorithm>

#include "core/base/ranges.h"

namespace sinew::tail {
namespace {

void validate_spokes(const Controls& c) {
  const auto count = static_cast<int>(c.guides ? c.guides->element_count() : std::ssize(c.spokes));
  if (count < 2 || count > 64) {
    throw InputError(fmt::format("{} has {} spokes, and needs from 2 to 64.",
                                 c.guides ? c.guides->source + ": it" : "The tail", count));
  }
  if (c.guides && c.guides->kind != Kind::kCurves)
    throw InputError(c.guides->source + ": spokes must be curves.");
  for (const SpokeControls& spoke : c.spokes) {
    require_in_range(parameters::Tail::Spoke::kFan, spoke.fan);
    require_in_range(parameters::Tail::Spoke::kLift, spoke.lift);
    require_in_range(parameters::Tail::Spoke::kRoll, spoke.roll);
    require_in_range(parameters::Tail::Spoke::kBend, spoke.bend);
    require_in_range(parameters::Tail::Spoke::kCurl, spoke.curl);
    require_in_range(parameters::Tail::Spoke::kTwist, spoke.twist);
    for (const Vec3& joint : spoke.joints)
      require_in_range(parameters::Tail::Spoke::kJoints, joint.norm());
  }
}

void validate_placement(const Controls& c) {
  require_in_range(parameters::Tail::kBias, c.bias);
  require_in_range(parameters::Tail::kBunch, c.bunch);
  require_in_range(parameters::Tail::kBunchAt, c.bunch_at);
  require_in_range(parameters::Tail::kSpread, c.spread);
  for (const Gather& gather : c.gathers) {
    require_in_range(parameters::Tail::Gather::kAt, gather.at);
    require_in_range(parameters::Tail::Gather::kRadius, gather.radius);
    require_in_range(parameters::Tail::Gather::kAmount, gather.amount);
  }
  double gaps = 0;
  for (const Split& split : c.splits) {
    require_in_range(parameters::Tail::Split::kAt, split.at);
    require_in_range(parameters::Tail::Split::kGap, split.gap);
    gaps += split.gap;
  }
  require_in_range("The sum of the splits' gaps", gaps, 0, parameters::Tail::Split::kGap.max);
}

}  // namespace

std::vector<LayerLayout> usual_layers(int count) {
  require_in_range(parameters::Tail::kLayerCount, count);
  std::vector<LayerLayout> layers(count);
  for (int k = 1; k < count; ++k) {
    const double depth = k / std::max(count - 1.0, 2.0);
    layers[k] = {34 - 18 * depth, 1 - 0.55 * depth};
  }
  layers[0].share = 34;
  return layers;
}

void validate(const Controls& c) {
  require_in_range(parameters::Tail::kTranslate, c.position.norm());
  require_in_range(parameters::Tail::kLength, c.length.value_or(1));
  require_in_range(parameters::Tail::kFan, c.fan);
  require_in_range(parameters::Tail::kRotate, c.rotate.norm());
  require_in_range(parameters::Tail::kLift, c.lift);
  require_in_range(parameters::Tail::kSwing, c.swing);
  require_in_range(parameters::Tail::kRoll, c.roll);
  require_in_range(parameters::Tail::kCup, c.cup);
  require_in_range(parameters::Tail::kBend, c.bend);
  require_in_range(parameters::Tail::kCurl, c.curl);
  require_in_range(parameters::Tail::kTwist, c.twist);
  validate_spokes(c);
  validate_placement(c);
  require_in_range(parameters::Tail::kCount, c.count.value_or(0));
  require_in_range(parameters::Tail::kDynamics, c.dynamics);
  require_in_range(parameters::Tail::kDynamicsFrequency, c.dynamics_frequency);
  require_in_range(parameters::Tail::kDynamicsDamping, c.dynamics_damping);
  require_in_range(parameters::Tail::kSway, c.sway);
  require_in_range(parameters::Tail::kSwayFrequency, c.sway_frequency);
  require_in_range(parameters::Tail::kSwayOvershoot, c.sway_overshoot);
  require_in_range(parameters::Tail::kBow, c.bow);
  for (const double share : c.bow_profile) require_in_range(parameters::Tail::kBowProfile, share);
  require_in_range(parameters::Tail::kLayerGap, c.layer_gap);
  require_in_range(parameters::Tail::kRobeLength, c.robe_length);
  require_in_range(parameters::Tail::kRobeOpening, c.robe_opening);
  require_in_range(parameters::Tail::kRobeHold, c.robe_hold);
}

}  // namespace sinew::tail
