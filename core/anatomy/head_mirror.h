#pragma once

#include <vector>

#include "core/anatomy/body.h"

namespace sinew {

/// How far under the skull's centre a head reaches, in its radii.
constexpr double kChinDepthInRadii = 1.1;

/// The head's plane of symmetry, and then any others that are nearly as good, as a round or a
/// box-shaped head has. With `keeps_facing`, they are within an eighth of a circle of the plane X =
/// 0.
[[nodiscard]] std::vector<Mirror> head_mirrors(const Surface& surface, const Body& body,
                                               const Ball& skull, bool keeps_facing);

}  // namespace sinew
