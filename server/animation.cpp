#include "server/animation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/errors.h"
#include "wire/parameters.h"

namespace sinew::server {
namespace {

template <class List>
bool has_rising_times(const List& list) {
  double last = -HUGE_VAL;
  return std::ranges::all_of(list, [&](const auto& item) {
    return std::isfinite(item.time()) && item.time() > std::exchange(last, item.time());
  });
}

/// The items at or before `time`, and after it. They are the same one if it alone holds.
template <class List>
auto around(const List& list, double time) {
  const auto late = std::partition_point(list.begin(), list.end(),
                                         [&](const auto& item) { return item.time() <= time; });
  const auto early = late == list.begin() ? late : late - 1;
  return std::pair(&*early, late == list.end() || early->time() == time ? &*early : &*late);
}

}  // namespace

void require_sound_animation(const v1::Node& node) {
  const v1::Upload& upload = node.upload();
  if (!has_rising_times(upload.samples()) || (upload.has_value() && !upload.samples().empty())) {
    throw InputError("it needs either a value, or samples at rising times.");
  }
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

v1::Node node_at(const v1::Node& node, double time) {
  v1::Node now;
  if (!node.upload().samples().empty()) {
    now.set_name(node.name());
    const auto [early, late] = around(node.upload().samples(), time);
    if (early == late) {
      *now.mutable_upload()->mutable_value() = early->value();
      return now;
    }
    for (const v1::Upload::Sample* sample : {early, late}) {
      v1::Upload::Sample& kept = *now.mutable_upload()->add_samples() = *sample;
      kept.set_time(sample->time() - time);
    }
    return now;
  }
  now = node;
  now.clear_tracks();
  for (const v1::Track& track : node.tracks()) {
    const auto [early, late] = around(track.keys(), time);
    const double share =
        early == late ? 0 : (time - early->time()) / (late->time() - early->time());
    wire::set_number(now, track.parameter(), std::lerp(early->value(), late->value(), share));
  }
  return now;
}

}  // namespace sinew::server
