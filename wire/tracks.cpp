#include "wire/tracks.h"

#include <fmt/format.h>

#include "core/geometry/errors.h"
#include "wire/parameters.h"

namespace sinew::wire {
namespace {

/// The keys at or before `time`, and after it. They are the same one if it alone holds.
auto around(const google::protobuf::RepeatedPtrField<v1::Track::Key>& list, double time) {
  const auto late = std::partition_point(list.begin(), list.end(),
                                         [&](const auto& item) { return item.time() <= time; });
  const auto early = late == list.begin() ? late : late - 1;
  return std::pair(&*early, late == list.end() || early->time() == time ? &*early : &*late);
}

using Key = v1::Track::Key;

double slope_between(const Key& early, const Key& late) {
  return (late.value() - early.value()) / (late.time() - early.time());
}

/// At a key. A smooth track takes the harmonic mean of the two sides, which cannot overshoot.
double key_slope(const v1::Track& track, int index) {
  const int last = track.keys_size() - 1;
  const bool is_smooth = track.interpolation() == v1::Track::INTERPOLATION_SMOOTH;
  if (last == 0 || (is_smooth && (index == 0 || index == last))) return 0;
  const auto side = [&](int first) {
    first = std::clamp(first, 0, last - 1);
    return slope_between(track.keys(first), track.keys(first + 1));
  };
  const double before = side(index - 1);
  const double after = side(index);
  if (!is_smooth) return (before + after) / 2;
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

}  // namespace

void require_sound_tracks(const v1::Node& node) {
  v1::Node trial = node;
  for (const v1::Track& track : node.tracks()) {
    if (track.keys().empty() || !has_rising_times(track.keys()) ||
        !std::ranges::all_of(track.keys(),
                             [](const auto& key) { return std::isfinite(key.value()); })) {
      throw InputError(
          fmt::format("the track of {:?} needs finite keys at rising times.", track.parameter()));
    }
    for (const v1::Track::Key& key : track.keys())
      set_number(trial, track.parameter(), key.value());
  }
}

double track_value(const v1::Track& track, double time, double ahead) {
  const auto [early, late] = around(track.keys(), time);
  if (track.interpolation() == v1::Track::INTERPOLATION_STEP) return early->value();
  const int index = static_cast<int>(
      std::ranges::lower_bound(track.keys(), early->time(), {}, &Key::time) - track.keys().begin());
  if (early == late) {
    return early->value() + (early->time() == time ? ahead * key_slope(track, index) : 0);
  }
  const double span = late->time() - early->time();
  const double t = (time + ahead - early->time()) / span;
  const double straight = std::lerp(early->value(), late->value(), t);
  if (track.interpolation() != v1::Track::INTERPOLATION_SMOOTH) return straight;
  const double chord = slope_between(*early, *late);
  return straight + span * t * (1 - t) *
                        ((1 - t) * (key_slope(track, index) - chord) -
                         t * (key_slope(track, index + 1) - chord));
}

v1::Node with_tracks_applied(const v1::Node& node, double time, double ahead) {
  v1::Node now = node;
  now.clear_tracks();
  for (const v1::Track& track : node.tracks()) {
    set_number(now, track.parameter(), track_value(track, time, ahead));
  }
  return now;
}

}  // namespace sinew::wire
