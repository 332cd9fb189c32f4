#pragma once

#include <array>

#include "core/implicit/interval.h"

namespace sinew::implicit {

using Cell = std::array<Interval, 3>;

/// What is left of a tape inside one box: Keeter, "Massively Parallel Rendering of Complex
/// Closed-Form Implicit Surfaces", 2020. Keeps its scratch space, so one thread uses it at a time.
class Pruner {
 public:
  /// Returns the interval of the tape's first output over `cell`.
  Interval bound(const Tape& tape, const Cell& cell);

  /// The tape last bounded, without what cannot matter in that cell. It gives the same values
  /// there.
  [[nodiscard]] Tape pruned() const { return needed_code(code_, outputs_); }

 private:
  [[nodiscard]] bool is_still(int step, double value) const;
  /// The operand that the step merely passes on, or -1.
  [[nodiscard]] int passed_operand(const Instruction& step) const;
  [[nodiscard]] Interval settle(Instruction& step) const;

  std::vector<Instruction> code_;
  std::vector<Interval> intervals_;
  std::vector<std::int32_t> place_;
  std::vector<std::int32_t> outputs_;
};

}  // namespace sinew::implicit
