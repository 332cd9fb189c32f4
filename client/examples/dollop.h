#pragma once

#include <array>

#include "sinew/v1/rig.pb.h"

namespace sinew::examples {

/// The blobs that leave Dollop and return. Each names a shape, and a part of that shape alone.
constexpr std::array kDrops = {"top_drop", "left_drop", "right_drop"};

/// Makes `node` the shape rig of a jelly about a unit tall, animated over frames 1 to 48. Its other
/// parts are smooth_body, eyes, pupils, glints, mouth, tongue and cheeks.
void make_dollop(v1::Node& node);

}  // namespace sinew::examples
