#pragma once

#include <array>

#include "core/implicit/expression/tape.h"

namespace sinew::implicit {

/// Interval arithmetic: bounds every value that a Batch gives in a box. Integers count as signed.
struct Interval {
  double low = 0;
  double high = 0;
  bool may_be_nan = false;

  [[nodiscard]] bool is_point() const { return low == high && !may_be_nan; }
  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
};

/// The interval of an instruction that is a constant or an integer.
[[nodiscard]] Interval interval_of(const Instruction& known);

[[nodiscard]] Interval ball_interval(const Instruction& ball, const std::array<Interval, 3>& box);
[[nodiscard]] Interval linear_interval(const Instruction& step, const std::array<Interval, 3>& box);

/// The interval of one step, given those of its operands.
[[nodiscard]] Interval interval_of(Op op, const Interval& a, const Interval& b, const Interval& c);

}  // namespace sinew::implicit
