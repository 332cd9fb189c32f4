#include "core/implicit/prune.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/implicit/batch.h"

namespace sinew::implicit {
namespace {

bool is_known(Op op) { return op == Op::kConstant || op == Op::kInteger; }

/// Where such a step has one value throughout a cell, it does not change with time either.
bool has_plateaus(Op op) {
  return op == Op::kFloor || op == Op::kRound || op == Op::kEase || op == Op::kBlendWeight ||
         gives_integer(op) || (op >= Op::kLess && op <= Op::kIntEqual);
}

bool is_below(const Interval& a, const Interval& b, double gap = 0) {
  return a.high + gap <= b.low;
}

}  // namespace

Interval Pruner::bound(const Tape& tape, const Cell& cell) {
  code_.clear();
  intervals_.clear();
  place_.resize(tape.code.size());
  for (std::size_t index = 0; index < tape.code.size(); ++index) {
    Instruction step = tape.code[index];
    if (operand_count(step.op) == 0) {
      intervals_.push_back(step.op == Op::kBall ? ball_interval(step, cell)
                           : is_known(step.op)  ? interval_of(step)
                                                : cell[static_cast<int>(step.op)]);
    } else {
      for (std::int32_t& operand : step.operands) operand = place_[operand];
      place_[index] = passed_operand(step);
      if (place_[index] >= 0) continue;
      intervals_.push_back(settle(step));
    }
    place_[index] = static_cast<std::int32_t>(code_.size());
    code_.push_back(step);
  }
  outputs_ = tape.outputs;
  for (std::int32_t& output : outputs_) output = place_[output];
  return intervals_[outputs_.front()];
}

bool Pruner::is_still(int step, double value) const {
  return code_[step].op == Op::kConstant && code_[step].rate == 0 &&
         intervals_[step].low == value && intervals_[step].is_point();
}

int Pruner::passed_operand(const Instruction& step) const {
  const auto [first, second, third] = step.operands;
  const Interval& a = intervals_[first];
  const Interval& b = intervals_[second];
  const Interval& c = intervals_[third];
  switch (step.op) {
    case Op::kMin:
    case Op::kSmoothMin: {
      if (step.op == Op::kSmoothMin && (c.may_be_nan || !std::isfinite(c.high - c.low))) return -1;
      const double gap = step.op == Op::kMin ? 0 : 1.000001 * std::max(c.high, 0.0);
      if (is_below(a, b, gap) && !a.may_be_nan) return first;
      return is_below(b, a, gap) && !b.may_be_nan ? second : -1;
    }
    case Op::kMax:
      if (is_below(b, a) && !a.may_be_nan) return first;
      return is_below(a, b) && !b.may_be_nan ? second : -1;
    case Op::kSelect:
      if (!c.is_point()) return -1;
      return c.low == 0 ? first : second;
    case Op::kMix:
      if (is_still(third, 0)) return first;
      return is_still(third, 1) ? second : -1;
    case Op::kAdd:
      if (is_still(first, 0)) return second;
      [[fallthrough]];
    case Op::kSubtract:
      return is_still(second, 0) ? first : -1;
    case Op::kMultiply:
      if (is_still(first, 0) && std::isfinite(b.high - b.low) && !b.may_be_nan) return first;
      return is_still(second, 0) && std::isfinite(a.high - a.low) && !a.may_be_nan ? second : -1;
    default:
      return -1;
  }
}

Interval Pruner::settle(Instruction& step) const {
  const auto [a, b, c] = step.operands;
  if (is_known(code_[a].op) && is_known(code_[b].op) && is_known(code_[c].op)) {
    step = fold(step.op, {code_[a], code_[b], code_[c]});
    return interval_of(step);
  }
  const Interval result = interval_of(step.op, intervals_[a], intervals_[b], intervals_[c]);
  if (!result.is_point() || !has_plateaus(step.op)) return result;
  step = gives_integer(step.op)
             ? Instruction{Op::kInteger, {}, static_cast<std::uint32_t>(std::llround(result.low))}
             : Instruction{
                   Op::kConstant, {}, std::bit_cast<std::uint32_t>(static_cast<float>(result.low))};
  return result;
}

}  // namespace sinew::implicit
