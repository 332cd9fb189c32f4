#pragma once

#include "client/usd/scene.h"
#include "core/geometry/character.h"

namespace sinew::usd {

[[nodiscard]] Character read_character(const Scene& scene);

/// Adds every whole frame between the first time and the last, for motion that is not linear.
/// Throws InputError if they are too many.
void add_whole_frames(std::set<double>& times);

}  // namespace sinew::usd
