#include "client/job/timing.h"

#include <fmt/format.h>

#include <cmath>

#include "core/geometry/errors.h"
#include "core/parameters/rig.h"

namespace sinew::job {

void lengthen_clip(Character& character, double seconds) {
  const auto last = static_cast<float>(seconds);
  if (!std::isfinite(last) || last <= character.duration()) return;
  for (Channel& channel : character.channels) {
    if (channel.times.size() < 2 || channel.interpolation == Channel::Interpolation::kCubic)
      continue;
    const std::vector held(channel.values.end() - channel.width(), channel.values.end());
    channel.values.insert(channel.values.end(), held.begin(), held.end());
    channel.times.push_back(last);
    return;
  }
}

void start_clip_at(Character& character, double frame, double frames_per_second) {
  constexpr double kLatestStartSeconds = 10'000;  // There, a float resolves a millisecond.
  require_in_range(parameters::Rig::kFramesPerSecond, frames_per_second);
  if (frame == 1) return;
  if (!(std::abs(frame - 1) <= kLatestStartSeconds * frames_per_second)) {
    throw InputError(fmt::format(
        "{}: its clip cannot start at frame {}, which is over {} seconds from frame 1. Give it a "
        "nearer start_frame.",
        character.source, frame, kLatestStartSeconds));
  }
  for (Channel& channel : character.channels) {
    for (float& seconds : channel.times) {
      // A key on a frame must be just that frame's time, or a step would come a frame late.
      const double own = seconds * frames_per_second;
      const double steps = std::abs(own - std::round(own)) < 1e-3 ? std::round(own) : own;
      seconds = static_cast<float>((frame - 1 + steps) / frames_per_second);
    }
  }
}

}  // namespace sinew::job
