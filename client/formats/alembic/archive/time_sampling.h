#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace sinew::formats::alembic {

/// When a property's samples are, in seconds: some times, which repeat after a period.
struct TimeSampling {
  /// The period of times that do not repeat.
  static constexpr double kAcyclic = std::numeric_limits<double>::max() / 32;

  double period = 1;
  std::vector<double> times = {0};

  /// Uniform if the frames are evenly spaced, and else acyclic. They rise.
  [[nodiscard]] static TimeSampling of_frames(std::span<const double> frames, double rate);

  /// Whether its times are finite and never fall.
  [[nodiscard]] bool is_sound() const;
  [[nodiscard]] double seconds(std::uint32_t index) const;
  /// At `rate` frames a second, and without the rounding error of its seconds.
  [[nodiscard]] double frame(std::uint32_t index, double rate) const;
  /// The usual rate that puts its samples on frames or on even steps between them, or else its own.
  [[nodiscard]] double likely_rate() const;

  bool operator==(const TimeSampling&) const = default;
};

struct Moment {
  double frame = 0;
  double rate = 24;
};

/// The samples around a moment. They are the same one at a sample, and beyond the first and last.
struct Bracket {
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  double share = 0;  ///< Of the way from one to the other.
};

[[nodiscard]] Bracket bracket_of(const TimeSampling& sampling, std::uint32_t count, Moment moment);

}  // namespace sinew::formats::alembic
