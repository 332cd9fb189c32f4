#pragma once

#include <cstdint>
#include <vector>

#include "core/tail/controls.h"

namespace sinew::tail {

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

/// Factors on the one feather. None of them depends on how many others there are.
struct Clone {
  int id;
  float length;
  float width;
  float bow;
  float shade;
  double jitter;  ///< In spacings.
};

/// Each layer's feathers, in order across the tail. As ids rise, they fill the widest gaps first.
/// Throws InputError for a number that is out of range.
using Roster = std::vector<std::vector<Clone>>;
[[nodiscard]] Roster make_roster(const Layout& layout);

/// From 0 for a feather past the count, to 1.
[[nodiscard]] double presence_of(const Clone& clone, const Controls& controls);

}  // namespace sinew::tail
