#pragma once

#include <limits>
#include <string_view>

// The headers in core/parameters/ are generated from the nodes' messages, and hold one of these for
// each annotated field: `parameters::Tail::Split::kGap` is the field `gap` of `Tail.Split`.
namespace sinew {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// A number that a user may set, and its range.
struct Parameter {
  std::string_view name;
  double min = -kUnbounded;
  double max = kUnbounded;
  bool excludes_min = false;

  /// NaN is in no range.
  [[nodiscard]] constexpr bool allows(double value) const {
    return (excludes_min ? value > min : value >= min) && value <= max;
  }
};

template <class Number>
struct ParameterWithDefault : Parameter {
  Number default_value;
};

/// The furthest from the current time that a node may read an input, beyond what its parameters
/// add. Clients send no samples outside it.
struct InputWindow {
  double behind_seconds = 0;
  double ahead_seconds = 0;
};

/// Throws InputError, with the parameter's name and range, unless it allows `value`. A `subject`
/// takes the place of the name.
void require_in_range(const Parameter& parameter, double value, std::string_view subject = {});

}  // namespace sinew
