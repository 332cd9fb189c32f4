#include "server/nodes/animation.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/geometry/errors.h"
#include "wire/playback.h"
#include "wire/tracks.h"

namespace sinew::server {

void require_sound_animation(const v1::Node& node) {
  const v1::Upload& upload = node.upload();
  if (!wire::has_rising_times(upload.samples()) ||
      (upload.has_value() && !upload.samples().empty())) {
    throw InputError("it needs either a value, or samples at rising times.");
  }
  if (upload.has_start_frame() &&
      !(upload.value().has_character() && std::isfinite(upload.start_frame())))
    throw InputError("only a character has a start_frame, which is a finite number.");
  if (node.tracks().empty()) return;
  if (node.has_upload())
    throw InputError("an upload is animated by samples, and cannot have tracks.");
  wire::require_sound_tracks(node);
}

v1::Node node_at(const v1::Node& node, double time, double ahead) {
  if (!node.upload().samples().empty()) {
    v1::Node now;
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
  return wire::with_tracks_applied(node, time, ahead);
}

}  // namespace sinew::server
