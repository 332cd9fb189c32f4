#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "sinew/v1/rig.pb.h"

namespace sinew::wire {

/// Of keys or samples: whether their times are finite, and rise.
template <class List>
bool has_rising_times(const List& list) {
  double last = -HUGE_VAL;
  return std::ranges::all_of(list, [&](const auto& item) {
    return std::isfinite(item.time()) && item.time() > std::exchange(last, item.time());
  });
}

/// Throws InputError unless the node's tracks name numeric parameters, and have finite keys at
/// rising times. The other functions here need that.
void require_sound_tracks(const v1::Node& node);

/// Its value at `time`, run on for `ahead` frames at the slope that it has there: on a key, the
/// mean of its two sides, or at either end the inner one.
[[nodiscard]] double track_value(const v1::Track& track, double time, double ahead = 0);

/// The node with each track's value in place of the track.
[[nodiscard]] v1::Node with_tracks_applied(const v1::Node& node, double time, double ahead = 0);

}  // namespace sinew::wire
