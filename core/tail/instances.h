#pragma once

#include <vector>

#include "core/tail/controls.h"

namespace sinew::tail {

/// One instance's factors on the source feather. None depends on the number of instances.
struct FeatherInstance {
  int id;
  float length;
  float width;
  float bow;
  float shade;
  double jitter;  ///< In spacings.
};

/// Each layer's feathers, in order across the tail. As ids rise, they fill the widest gaps first.
/// Throws InputError for a number that is out of range.
using FeatherInstances = std::vector<std::vector<FeatherInstance>>;
[[nodiscard]] FeatherInstances make_instances(const Layout& layout);

/// From 0 for a feather past the count, to 1.
[[nodiscard]] double presence_of(const FeatherInstance& instance, const Controls& controls);

}  // namespace sinew::tail
