#pragma once

#include <fmt/format.h>

#include <string_view>

#include "core/geometry/errors.h"

namespace sinew {

/// In one bake, one range of frames, or one clip.
constexpr int kMostFrames = 100'000;

/// Throws InputError, naming the parameter, unless it is from `least` to `most`. NaN never is.
inline void require_in_range(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(
      fmt::format("{} must be from {:g} to {:g}, not {:g}.", name, least, most, value));
}

}  // namespace sinew
