#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/image.h"
#include "core/parameters/growth.h"

// The operators that style grown hair. Distances are shares of the scalp's size, so that one stack
// suits every target. None moves a root, and at zero strength none changes anything.
namespace sinew {

/// Draws the strands of each patch of scalp together towards their tips.
struct Clump {
  double strength = parameters::HairOperator::Clump::kStrength.default_value;
  double spacing = parameters::HairOperator::Clump::kSpacing.default_value;
};

/// Winds strands around their own line, adding points if a turn would have under eight.
struct Curl {
  double radius = parameters::HairOperator::Curl::kRadius.default_value;
  double turns = parameters::HairOperator::Curl::kTurns.default_value;
};

/// Smooth noise that grows towards the tips.
struct Frizz {
  double amount = parameters::HairOperator::Frizz::kAmount.default_value;
  double waves = parameters::HairOperator::Frizz::kWaves.default_value;
};

/// Cuts strands, or extends them along their tips.
struct Length {
  double scale = parameters::HairOperator::Length::kScale.default_value;
  double variation = parameters::HairOperator::Length::kVariation.default_value;
};

/// Sets the "width" attribute, a diameter.
struct Width {
  double root = parameters::HairOperator::Width::kRoot.default_value;
  double tip = parameters::HairOperator::Width::kTip.default_value;
};

struct HairOperator {
  std::variant<Clump, Curl, Frizz, Length, Width> style;
  const Image* mask = nullptr;  ///< Scales its effect, in the source's UVs. Not owned.
};

/// Strands of equal point count, as the operators see them.
struct StrandSet {
  int points_per_strand = 2;
  Points points;
  std::vector<float> widths;  ///< Per point; empty until a Width has run.
  double size = 1;            ///< The scalp's size, in the units of `points`.
  std::uint64_t seed = 0;
  std::vector<std::int32_t> ids;
  Points rest_roots;                ///< Per strand: its root on the source, in scalp sizes.
  Points sideways;                  ///< Per strand: a direction that turns with the head.
  std::vector<float> coil_reaches;  ///< Per strand: the `reach` for `spine_of`.

  [[nodiscard]] int count() const { return static_cast<int>(ids.size()); }
  auto strand(int index) {
    return points.middleCols(1L * index * points_per_strand, points_per_strand);
  }
};

/// `weights` scales the effect on each strand. Throws InputError if a value is out of range.
void apply(const HairOperator& styling, const std::vector<double>& weights, StrandSet& strand_set);

/// The most points that all grown strands may have together.
constexpr double kMostGrownPoints = 2e8;

}  // namespace sinew
