#include "server/nodes/animation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/errors.h"
#include "wire/parameters.h"
#include "wire/playback.h"

namespace sinew::server {
namespace {

template <class List>
bool has_rising_times(const List& list) {
  double last = -HUGE_VAL;
  return std::ranges::all_of(list, [&](const auto& item) {
    return std::isfinite(item.time()) && item.time() > std::exchange(last, item.time());
  });
}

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

}  // namespace

void require_sound_animation(const v1::Node& node) {
  const v1::Upload& upload = node.upload();
  if (!has_rising_times(upload.samples()) || (upload.has_value() && !upload.samples().empty())) {
    throw InputError("it needs either a value, or samples at rising times.");
  }
  if (upload.has_start_frame() &&
      !(upload.value().has_character() && std::isfinite(upload.start_frame())))
    throw InputError("only a character has a start_frame, which is a finite number.");
  if (node.tracks().empty()) return;
  if (node.has_upload())
    throw InputError("an upload is animated by samples, and cannot have tracks.");
  v1::Node trial = node;
  for (const v1::Track& track : node.tracks()) {
    if (track.keys().empty() || !has_rising_times(track.keys()) ||
        !std::ranges::all_of(track.keys(),
                             [](const auto& key) { return std::isfinite(key.value()); })) {
      throw InputError(
          fmt::format("the track of {:?} needs finite keys at rising times.", track.parameter()));
    }
    for (const v1::Track::Key& key : track.keys())
      wire::set_number(trial, track.parameter(), key.value());
  }
}

v1::Node node_at(const v1::Node& node, double time, double ahead) {
  v1::Node now;
  if (!node.upload().samples().empty()) {
    now.set_name(node.name());
    const wire::SamplePair pair = wire::samples_around(node.upload(), time);
    for (const auto& [index, offset] :
         {std::pair(pair.early, pair.early_offset), std::pair(pair.late, pair.late_offset)}) {
      const v1::Upload::Sample& sample = node.upload().samples(index);
      if (!sample.has_value()) {
        throw InputError(
            fmt::format("Node {:?}: its sample at frame {} is needed. Give it a value.",
                        node.name(), sample.time()));
      }
      if (pair.early == pair.late) {
        *now.mutable_upload()->mutable_value() = sample.value();
        break;
      }
      (*now.mutable_upload()->add_samples() = sample).set_time(offset);
    }
    return now;
  }
  now = node;
  now.clear_tracks();
  for (const v1::Track& track : node.tracks()) {
    wire::set_number(now, track.parameter(), track_value(track, time, ahead));
  }
  return now;
}

}  // namespace sinew::server
