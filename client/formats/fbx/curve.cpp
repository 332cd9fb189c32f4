#include "client/formats/fbx/curve.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace sinew::formats::fbx {
namespace {

// The bits of KeyAttrFlags.
constexpr std::uint32_t kStepped = 0x2;
constexpr std::uint32_t kCubic = 0x8;
constexpr std::uint32_t kStepsAtOnce = 0x100;
constexpr std::uint32_t kTcb = 0x200;
constexpr std::uint32_t kUserSlopes = 0x400;
constexpr std::uint32_t kFlatBesideEqualKey = 0x1000;
constexpr std::uint32_t kIgnoresSpacing = 0x2000;
constexpr std::uint32_t kNeverOvershoots = 0x4000;
constexpr std::uint32_t kWeightedOut = 0x1000000;
constexpr std::uint32_t kWeightedNextIn = 0x2000000;

constexpr double kStepSeconds = 1e-3;

double bezier(double a, double b, double c, double d, double t) {
  const double s = 1 - t;
  return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

/// Text, from version 7200, holds each of these floats as the integer with the same bits.
std::vector<float> key_attribute_floats(Document& document, const Record& record) {
  const std::vector<double> numbers = document.numbers(record);
  const bool are_bits = document.is_text() && document.version() >= 7200 &&
                        std::ranges::all_of(numbers, [](double n) {
                          return std::abs(n) < 0x1p32 && n == std::floor(n);
                        });
  std::vector<float> floats(numbers.size());
  std::ranges::transform(numbers, floats.begin(), [&](double number) {
    if (!are_bits) return static_cast<float>(number);
    return std::bit_cast<float>(static_cast<std::uint32_t>(static_cast<std::int64_t>(number)));
  });
  return floats;
}

bool is_extrapolated(const Record& end) {
  const Record& type = end["Type"];
  return type.exists() && type.text() != "C" && type.integer() != 'C';
}

}  // namespace

Curve::Curve(Document& document, const Object& curve)
    : extrapolates_before_(is_extrapolated(curve["Pre-Extrapolation"])),
      extrapolates_after_(is_extrapolated(curve["Post-Extrapolation"])) {
  const std::vector<double> ticks = document.numbers(curve["KeyTime"]);
  const std::vector<double> values = document.numbers(curve["KeyValueFloat"]);
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (ticks.size() != values.size() || !std::ranges::all_of(ticks, is_finite) ||
      !std::ranges::all_of(values, is_finite) || !std::ranges::is_sorted(ticks))
    document.refuse("an animation curve has keys that are missing, out of order or not finite");
  keys_.resize(ticks.size());
  for (std::size_t k = 0; k < keys_.size(); ++k) keys_[k] = {document.seconds(ticks[k]), values[k]};
  read_attributes(document, curve);
  const auto is_flat = [&](const Key& key) {
    return key.value == values[0] && key.in.slope == 0 && key.out.slope == 0;
  };
  if (moves() && std::ranges::all_of(keys_, is_flat)) keys_.resize(1);
}

// A run of keys shares one set of flags and four floats. Keys with none are linear.
void Curve::read_attributes(Document& document, const Object& curve) {
  const std::vector<int> flags = document.integers(curve["KeyAttrFlags"]);
  const std::vector<int> runs = document.integers(curve["KeyAttrRefCount"]);
  const std::vector<float> floats = key_attribute_floats(document, curve["KeyAttrDataFloat"]);
  const std::size_t run_count = std::min({flags.size(), runs.size(), floats.size() / 4});
  for (std::size_t run = 0, index = 0; run < run_count; ++run) {
    const float* data = &floats[4 * run];
    for (int repeat = 0; repeat < runs[run] && index < keys_.size(); ++repeat, ++index) {
      Key& key = keys_[index];
      key.flags = static_cast<std::uint32_t>(flags[run]);
      if ((key.flags & kCubic) == 0 || (key.flags & kStepped) != 0) continue;
      if ((key.flags & kTcb) != 0) {
        set_tcb_slopes(index, data[0], data[1], data[2]);
        continue;
      }
      // The third float is two 16-bit counts of ten-thousandths.
      const auto reaches = std::bit_cast<std::uint32_t>(data[2]);
      Handle next_in{data[1]};
      if ((key.flags & kWeightedOut) != 0) key.out.reach = std::min(1e-4 * (reaches & 0xffff), 1.0);
      if ((key.flags & kWeightedNextIn) != 0) next_in.reach = std::min(1e-4 * (reaches >> 16), 1.0);
      if (index + 1 < keys_.size()) keys_[index + 1].in = next_in;
      key.out.slope = data[0];
      if ((key.flags & kUserSlopes) == 0) set_automatic_slope(index);
    }
  }
}

double Curve::chord_slope(std::size_t index) const {
  const double span = keys_[index + 1].time - keys_[index].time;
  return span > 0 ? (keys_[index + 1].value - keys_[index].value) / span : 0;
}

// The file stores no such slope. In its place is a bias towards one chord, in percent.
void Curve::set_automatic_slope(std::size_t index) {
  if (!moves()) return;
  Key& key = keys_[index];
  const bool is_first = index == 0;
  const bool is_last = index + 1 == keys_.size();
  const double before = chord_slope(is_first ? index : index - 1);
  const double after = is_last ? before : chord_slope(index);
  double slope = before;
  if (!is_first && !is_last && keys_[index + 1].time > keys_[index - 1].time) {
    const double share =
        (key.time - keys_[index - 1].time) / (keys_[index + 1].time - keys_[index - 1].time);
    slope = std::lerp(after, before, share);
    if ((key.flags & kIgnoresSpacing) == 0) {
      const double bias = key.out.slope / 100;
      slope = std::lerp((before + after) / 2, bias > 0 ? after : before, std::abs(bias));
    }
  }
  if ((key.flags & kFlatBesideEqualKey) != 0 && before * after == 0) slope = 0;
  if ((key.flags & kNeverOvershoots) != 0) {
    const bool is_flat = is_first || is_last || before * slope <= 0 || after * slope <= 0;
    const double steepest =
        std::min(std::abs(before) / key.in.reach, std::abs(after) / key.out.reach);
    slope = is_flat ? 0 : std::copysign(std::min(std::abs(slope), steepest), slope);
  }
  key.in.slope = key.out.slope = slope;
}

// Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control".
void Curve::set_tcb_slopes(std::size_t index, double tension, double continuity, double bias) {
  const bool is_first = index == 0;
  const bool is_last = index + 1 == keys_.size();
  const double size = (1 - tension) / (is_first || is_last ? 1 : 2);
  const double before = is_first ? 0 : size * (1 + bias) * chord_slope(index - 1);
  const double after = is_last ? 0 : size * (1 - bias) * chord_slope(index);
  keys_[index].in.slope = before + after - continuity * (before - after);
  keys_[index].out.slope = before + after + continuity * (before - after);
}

double Curve::at(double seconds) const {
  const auto next = std::ranges::upper_bound(keys_, seconds, {}, &Key::time);
  if (next == keys_.begin()) return next->value;
  const Key& key = *(next - 1);
  if (next == keys_.end() || seconds == key.time) return key.value;
  if ((key.flags & kStepped) != 0) return (key.flags & kStepsAtOnce) != 0 ? next->value : key.value;
  const double span = next->time - key.time;
  const double share = (seconds - key.time) / span;
  if ((key.flags & kCubic) == 0) return std::lerp(key.value, next->value, share);
  // Weighted handles bend time too, so the curve's parameter is found by bisection.
  double t = 0.5;
  for (int halving = 2; halving < 32; ++halving)
    t += std::ldexp(bezier(0, key.out.reach, 1 - next->in.reach, 1, t) < share ? 1 : -1, -halving);
  return bezier(key.value, key.value + span * key.out.reach * key.out.slope,
                next->value - span * next->in.reach * next->in.slope, next->value, t);
}

void Curve::add_times(std::vector<double>& times) const {
  if (!moves()) return;
  for (std::size_t k = 0; k < keys_.size(); ++k) {
    const Key& key = keys_[k];
    times.push_back(key.time);
    if ((key.flags & kStepped) == 0 || k + 1 == keys_.size()) continue;
    times.push_back((key.flags & kStepsAtOnce) != 0 ? key.time + kStepSeconds
                                                    : keys_[k + 1].time - kStepSeconds);
  }
}

bool Curve::extrapolates_within(double start, double stop) const {
  return moves() && ((extrapolates_before_ && start < keys_.front().time) ||
                     (extrapolates_after_ && stop > keys_.back().time));
}

}  // namespace sinew::formats::fbx
