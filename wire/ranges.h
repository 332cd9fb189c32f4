#pragma once

#include <span>

#include "sinew/v1/rig.pb.h"

namespace sinew::wire {

/// Throws InputError, naming the node and the parameter, if a number of the node is outside the
/// range that its field declares in any of `frames`. Those must rise, and there must be at least
/// one. A value that keys override is not judged, and nor is a key that no frame comes near enough
/// to. The node's tracks must be sound.
void require_numbers_in_range(const v1::Node& node, std::span<const double> frames);

}  // namespace sinew::wire
