#include "wire/playback.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/geometry/errors.h"
#include "core/parameters/rig.h"

namespace sinew::wire {
namespace {

/// How far past its ends an input may be held, for an editor's handles and for motion blur.
constexpr double kHandleFrames = 12;
/// A time that has been through seconds comes back this near to its sample.
constexpr double kSampleTolerance = 1e-7;

/// In seconds. Keys that are missing or damaged give none, and are refused when they are decoded.
std::optional<FrameSpan> key_span(const v1::Character& character, const Blobs& blobs) {
  using Channel = v1::Character::Channel;
  const auto keys = blobs.find(character.keys().sha256());
  if (keys == blobs.end()) return std::nullopt;
  const auto key_at = [&](std::size_t index) {
    float seconds = NAN;
    if (index < keys->second->size() / sizeof(float))
      std::memcpy(&seconds, keys->second->data() + index * sizeof(float), sizeof(float));
    return static_cast<double>(seconds);
  };
  FrameSpan span{HUGE_VAL, -HUGE_VAL};
  std::size_t next = 0;
  for (const Channel& channel : character.channels()) {
    const std::size_t count = channel.key_count();
    if (count > 1)
      span = {std::min(span.first, key_at(next)), std::max(span.last, key_at(next + count - 1))};
    const std::size_t width = channel.target() == Channel::TARGET_MORPH      ? 1
                              : channel.target() == Channel::TARGET_ROTATION ? 4
                                                                             : 3;
    next += count * (1 + width * (channel.interpolation() == Channel::INTERPOLATION_CUBIC ? 3 : 1));
  }
  if (!(span.first < span.last && std::isfinite(span.last - span.first))) return std::nullopt;
  return span;
}

/// Key times are floats, so one that was on a frame comes back a little off it.
double frame_of_key(double seconds, double frames_per_second) {
  const double frames = seconds * frames_per_second;
  const bool is_whole = std::abs(frames - std::round(frames)) < 1e-3 + 2e-7 * std::abs(frames);
  return 1 + (is_whole ? std::round(frames) : frames);
}

}  // namespace

double loop_period(const v1::Upload& upload) {
  const int count = upload.samples_size();
  if (count < 2 || upload.outside() != v1::OUTSIDE_LOOP) return 0;
  const double last = upload.samples(count - 1).time();
  return (last - upload.samples(0).time()) + (last - upload.samples(count - 2).time());
}

SamplePair samples_around(const v1::Upload& upload, double time) {
  const auto& samples = upload.samples();
  const double first = samples[0].time();
  const double period = loop_period(upload);
  if (period > 0) time -= period * std::floor((time - first + kSampleTolerance) / period);
  const auto is_reached = [&](const auto& own) { return own.time() <= time + kSampleTolerance; };
  const auto late = static_cast<int>(
      std::partition_point(samples.begin(), samples.end(), is_reached) - samples.begin());
  if (late == 0) return {};
  const int early = late - 1;
  const double early_offset = samples[early].time() - time;
  if (early_offset > -kSampleTolerance) return {early, early};
  if (late < samples.size()) return {early, late, early_offset, samples[late].time() - time};
  if (period > 0) return {early, 0, early_offset, first + period - time};
  return {early, early};
}

std::optional<FrameSpan> moving_frames(const v1::Upload& upload, const Blobs& blobs,
                                       double frames_per_second) {
  const auto& samples = upload.samples();
  if (samples.size() > 1) return FrameSpan{samples[0].time(), samples.rbegin()->time()};
  const std::optional<FrameSpan> seconds = key_span(upload.value().character(), blobs);
  if (!seconds) return std::nullopt;
  return FrameSpan{frame_of_key(seconds->first, frames_per_second),
                   frame_of_key(seconds->last, frames_per_second)};
}

std::optional<FrameSpan> covered_frames(const v1::Upload& upload, const Blobs& blobs,
                                        double frames_per_second) {
  // A checkpoint stands for all the frames after it.
  const bool has_checkpoints = std::ranges::any_of(upload.samples(), [](const auto& sample) {
    return sample.value().document().format() == v1::Document::FORMAT_CHECKPOINT;
  });
  if (upload.outside() != v1::OUTSIDE_UNSPECIFIED || has_checkpoints) return std::nullopt;
  std::optional<FrameSpan> span = moving_frames(upload, blobs, frames_per_second);
  if (span && upload.has_value())
    span->first = std::min(span->first, upload.has_start_frame()
                                            ? upload.start_frame()
                                            : parameters::Upload::kStartFrame.default_value);
  return span;
}

void require_covered(const std::string& input, const FrameSpan& covered,
                     std::span<const double> frames, const std::string& remedy) {
  if (frames.empty()) return;
  const auto [first, last] = std::ranges::minmax(frames);
  if (first >= covered.first - kHandleFrames && last <= covered.last + kHandleFrames) return;
  throw InputError(fmt::format(
      "{}: it covers frames {:.9g}-{:.9g}, and {} far outside that, where it would be frozen. {}",
      input, covered.first, covered.last,
      first == last ? fmt::format("frame {:.9g} lies", first)
                    : fmt::format("frames {:.9g}-{:.9g} reach", first, last),
      remedy));
}

std::string hold_or_loop(const std::string& node) {
  return fmt::format(
      "Ask for frames that it has, or set `outside` of the node {:?} to hold or loop.", node);
}

}  // namespace sinew::wire
