#pragma once

#include "sinew/v1/rig.pb.h"

namespace sinew::server {

/// Throws InputError unless the node's tracks name numeric parameters, and their keys and its
/// samples are finite and in order.
void require_sound_animation(const v1::Node& node);

/// The node as it is at one time, with its tracks applied. An upload keeps the one sample that
/// holds then as its value, or else the two around that time, with their times counted from it.
/// Each track runs on for `ahead` frames, as in `wire::track_value`. Throws InputError if a sample
/// that it needs was left out.
[[nodiscard]] v1::Node node_at(const v1::Node& node, double time, double ahead = 0);

}  // namespace sinew::server
