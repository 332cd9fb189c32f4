#pragma once

#include "core/geometry/character.h"

namespace sinew::examples {

/// A closed arm, in metres, held out along +X with its biceps up. Its joints are shoulder,
/// upper_arm, forearm and hand. Over frames 1 to 48, at 24 a second, it rests, curls its elbow from
/// 20 to 125 degrees, and returns.
[[nodiscard]] Character arm();

}  // namespace sinew::examples
