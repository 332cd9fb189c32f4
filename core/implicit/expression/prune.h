#pragma once

#include <array>

#include "core/implicit/expression/interval.h"

namespace sinew::implicit {

using Cell = std::array<Interval, 3>;

/// Shortens a tape for one box, by interval arithmetic: Keeter, "Massively Parallel Rendering of
/// Complex Closed-Form Implicit Surfaces", 2020. One thread uses it at a time.
class Pruner {
 public:
  /// Returns the interval of the tape's first output over `cell`. The tape must last until it has
  /// been pruned.
  Interval bound(const Tape& tape, const Cell& cell);

  /// Makes `result` the tape last bounded, without what cannot matter in that cell. It gives the
  /// same values there. It must be another tape, and its storage is used again.
  void prune_into(Tape& result);
  [[nodiscard]] Tape pruned();

 private:
  /// What is known of one step in the cell.
  struct StepState {
    Interval interval;
    const Instruction* step;  ///< The tape's own, or the constant that it comes to.
    std::int32_t source;      ///< The step whose value it passes on, or else itself.
    std::int32_t place;       ///< Its index in the pruned tape.
    std::int32_t stand_in;    ///< An operand that is as good as the step below its ceiling, if any.
    double ceiling;  ///< Where the step's value is above this, any higher value would do as well.

    [[nodiscard]] bool is_still(double value) const {
      return step->op == Op::kConstant && step->rate == 0 && interval.low == value &&
             interval.is_point();
    }
  };

  /// The operand that the step merely passes on, if any.
  [[nodiscard]] static const StepState* passed_operand(Op op, const StepState& first,
                                                       const StepState& second,
                                                       const StepState& third);
  void settle(int index, const StepState& a, const StepState& b, const StepState& c);
  /// Marks the operands that a needed step needs, and how far up their values matter.
  void need_operands(StepState& state);
  void need(int step, double ceiling);
  [[nodiscard]] StepState& state_of(int step) { return states_[states_[step].source]; }

  const Tape* tape_ = nullptr;
  std::vector<StepState> states_;
  std::vector<Instruction> constants_;
};

}  // namespace sinew::implicit
