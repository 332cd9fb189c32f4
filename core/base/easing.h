#pragma once

#include "core/base/scalar.h"

namespace sinew {

/// Smoothstep: from 0 at `from` to 1 at `to`, and flat at both.
constexpr double eased(double value, double from, double to) {
  return 1 - fade_out((value - from) / (to - from));
}

}  // namespace sinew
