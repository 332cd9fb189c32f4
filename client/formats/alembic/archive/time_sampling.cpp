#include "client/formats/alembic/archive/time_sampling.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sinew::formats::alembic {
namespace {

constexpr double kFrameSteps = 1e6;  // Frames are known to one part in this many.
constexpr double kLatestSeconds = 1e9;
constexpr std::array kUsualRates = {24.0, 25.0,           30.0,           48.0,          50.0,
                                    60.0, 24000.0 / 1001, 30000.0 / 1001, 60000.0 / 1001};

bool is_near_whole(double number, double tolerance) {
  return std::abs(number - std::round(number)) < tolerance;
}

}  // namespace

TimeSampling TimeSampling::of_frames(std::span<const double> frames, double rate) {
  if (frames.empty()) return {1 / rate};
  const auto steps = static_cast<double>(frames.size() - 1);
  const double step = steps > 0 ? (frames.back() - frames.front()) / steps : 1;
  TimeSampling listed{kAcyclic, {}};
  listed.times.reserve(frames.size());
  bool is_even = true;
  for (const double frame : frames) {
    const double even = frames.front() + step * static_cast<double>(listed.times.size());
    is_even = is_even && std::abs(frame - even) < 0.1 / kFrameSteps;
    listed.times.push_back(frame / rate);
  }
  return is_even ? TimeSampling{step / rate, {frames.front() / rate}} : listed;
}

bool TimeSampling::is_sound() const {
  const auto is_time = [](double time) { return std::abs(time) < kLatestSeconds; };
  if (!std::ranges::all_of(times, is_time) || !std::ranges::is_sorted(times)) return false;
  return period == kAcyclic || (!times.empty() && period > 0 && is_time(period) &&
                                times.back() - times.front() <= period * (1 + 1 / kFrameSteps));
}

double TimeSampling::seconds(std::uint32_t index) const {
  if (times.empty()) return 0;
  if (period == kAcyclic) return times[std::min<std::size_t>(index, times.size() - 1)];
  const std::size_t cycle = index / times.size();
  return times[index % times.size()] + period * static_cast<double>(cycle);
}

// Exporters that count in floats miss a late frame by up to about a thousandth.
double TimeSampling::frame(std::uint32_t index, double rate) const {
  const double exact = seconds(index) * rate;
  const bool is_whole = is_near_whole(exact, std::clamp(2e-7 * std::abs(exact), 2e-5, 2e-3));
  return (is_whole ? std::round(exact) : std::round(exact * kFrameSteps) / kFrameSteps) + 0.0;
}

double TimeSampling::likely_rate() const {
  constexpr double kTolerance = 1e-4;
  const auto is_own = [&](double rate) { return std::abs(period * rate - 1) < kTolerance; };
  const auto fits = [&](double rate) {
    if (period != kAcyclic) {
      const double step = period * rate;
      return is_near_whole(std::max(step, 1 / step), kTolerance);
    }
    return std::ranges::all_of(
        times, [&](double time) { return is_near_whole(time * rate, 10 * kTolerance); });
  };
  if (const auto* own = std::ranges::find_if(kUsualRates, is_own); own != kUsualRates.end())
    return *own;
  if (const auto* usual = std::ranges::find_if(kUsualRates, fits); usual != kUsualRates.end())
    return *usual;
  return period >= 1e-3 && period <= 1 ? 1 / period : kUsualRates.front();
}

Bracket bracket_of(const TimeSampling& sampling, std::uint32_t count, Moment moment) {
  // The first sample that is later than the moment.
  std::uint32_t low = 0;
  for (std::uint32_t high = count; low < high;) {
    const std::uint32_t middle = low + (high - low) / 2;
    if (sampling.frame(middle, moment.rate) <= moment.frame + 1 / kFrameSteps) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return {};
  const double start = sampling.frame(low - 1, moment.rate);
  if (low == count || moment.frame - start <= 1 / kFrameSteps) return {low - 1, low - 1};
  return {low - 1, low, (moment.frame - start) / (sampling.frame(low, moment.rate) - start)};
}

}  // namespace sinew::formats::alembic
