#pragma once

#include <array>

#include "core/implicit/expression/interval.h"

namespace sinew::implicit {

using Cell = std::array<Interval, 3>;

/// What is left of a tape inside one box: Keeter, "Massively Parallel Rendering of Complex
/// Closed-Form Implicit Surfaces", 2020. Keeps its scratch space, so one thread uses it at a time.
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
  struct Finding {
    Interval interval;
    const Instruction* step;  ///< The tape's own, or the constant that it comes to.
    std::int32_t source;      ///< The step whose value it passes on, or else itself.
    std::int32_t place;       ///< In the pruned tape.
    std::int32_t stand_in;    ///< An operand that is as good as the step below its ceiling, if any.
    double ceiling;  ///< Where the step's value is above this, any higher value would do as well.

    [[nodiscard]] bool is_still(double value) const {
      return step->op == Op::kConstant && step->rate == 0 && interval.low == value &&
             interval.is_point();
    }
  };

  /// The operand that the step merely passes on, if any.
  [[nodiscard]] static const Finding* passed_operand(Op op, const Finding& first,
                                                     const Finding& second, const Finding& third);
  void settle(int index, const Finding& a, const Finding& b, const Finding& c);
  /// Marks the operands that a needed step needs, and how far up their values matter.
  void need_operands(Finding& found);
  void need(int step, double ceiling);
  [[nodiscard]] Finding& finding(int step) { return findings_[findings_[step].source]; }

  const Tape* tape_ = nullptr;
  std::vector<Finding> findings_;
  std::vector<Instruction> constants_;
};

}  // namespace sinew::implicit
