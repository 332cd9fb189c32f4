#pragma once

#include <optional>
#include <span>
#include <string>

#include "sinew/v1/rig.pb.h"
#include "wire/blobs.h"

// What an upload holds at each time, within its own frames and outside them.
namespace sinew::wire {

/// Frames, with both ends.
struct FrameSpan {
  double first = 0;
  double last = 0;
};

/// The samples that give one time. They are the same one if it alone holds.
struct SamplePair {
  int early = 0;
  int late = 0;
  double early_offset = 0;  ///< In frames from that time, so at most 0.
  double late_offset = 0;   ///< In frames from that time, so at least 0.
};

/// The upload must have samples, at rising times.
[[nodiscard]] SamplePair samples_around(const v1::Upload& upload, double time);

/// In frames. 0 unless it has several samples, and loops.
[[nodiscard]] double loop_period(const v1::Upload& upload);

/// From its first sample or key to its last, if those differ. `blobs` needs a character's keys.
[[nodiscard]] std::optional<FrameSpan> moving_frames(const v1::Upload& upload, const Blobs& blobs,
                                                     double frames_per_second);

/// The frames that it has, unless it is still or says what lies outside them.
[[nodiscard]] std::optional<FrameSpan> covered_frames(const v1::Upload& upload, const Blobs& blobs,
                                                      double frames_per_second);

/// Throws InputError, with both ranges, if a frame is further outside `covered` than a handle
/// reaches. `remedy` is a sentence.
void require_covered(const std::string& input, const FrameSpan& covered,
                     std::span<const double> frames, const std::string& remedy);

/// The remedy for that node of a rig.
[[nodiscard]] std::string hold_or_loop(const std::string& node);

}  // namespace sinew::wire
