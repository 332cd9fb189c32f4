#include "core/implicit/expression/prune.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/implicit/expression/batch.h"

namespace sinew::implicit {
namespace {

constexpr std::int32_t kUnused = -1;

/// Where such a step has one value throughout a cell, it does not change with time either.
bool has_plateaus(Op op) {
  return op == Op::kFloor || op == Op::kRound || op == Op::kEase || op == Op::kBlendWeight ||
         gives_integer(op) || (op >= Op::kLess && op <= Op::kIntEqual);
}

bool is_below(const Interval& a, const Interval& b, double gap = 0) {
  return a.high + gap <= b.low;
}

/// Member by member, since one wide load of what was just stored in pieces stalls the processor.
void assign(Interval& target, const Interval& value) {
  target.low = value.low;
  target.high = value.high;
  target.may_be_nan = value.may_be_nan;
}

}  // namespace

const Pruner::StepState* Pruner::passed_operand(Op op, const StepState& first,
                                                const StepState& second, const StepState& third) {
  const Interval& a = first.interval;
  const Interval& b = second.interval;
  const Interval& c = third.interval;
  switch (op) {
    case Op::kMin:
    case Op::kSmoothMin: {
      if (op == Op::kSmoothMin && (c.may_be_nan || !std::isfinite(c.high - c.low))) return nullptr;
      const double gap = op == Op::kMin ? 0 : 1.000001 * std::max(c.high, 0.0);
      if (is_below(a, b, gap) && !a.may_be_nan) return &first;
      return is_below(b, a, gap) && !b.may_be_nan ? &second : nullptr;
    }
    case Op::kMax:
      if (is_below(b, a) && !a.may_be_nan) return &first;
      return is_below(a, b) && !b.may_be_nan ? &second : nullptr;
    case Op::kSelect:
      if (!c.is_point()) return nullptr;
      return c.low == 0 ? &first : &second;
    case Op::kMix:
      if (third.is_still(0)) return &first;
      return third.is_still(1) ? &second : nullptr;
    case Op::kAdd:
      if (first.is_still(0)) return &second;
      [[fallthrough]];
    case Op::kSubtract:
      return second.is_still(0) ? &first : nullptr;
    case Op::kMultiply:
      if (first.is_still(0) && std::isfinite(b.high - b.low) && !b.may_be_nan) return &first;
      return second.is_still(0) && std::isfinite(a.high - a.low) && !a.may_be_nan ? &second
                                                                                  : nullptr;
    default:
      return nullptr;
  }
}

void Pruner::settle(int index, const StepState& a, const StepState& b, const StepState& c) {
  StepState& state = states_[index];
  Instruction& constant = constants_[index];
  const Op op = state.step->op;
  if (is_known(a.step->op) && is_known(b.step->op) && is_known(c.step->op)) {
    constant = fold(op, {*a.step, *b.step, *c.step});
    state.step = &constant;
    assign(state.interval, interval_of(constant));
    return;
  }
  assign(state.interval, interval_of(op, a.interval, b.interval, c.interval));
  if (!state.interval.is_point() || !has_plateaus(op)) return;
  const double value = state.interval.low;
  constant.op = gives_integer(op) ? Op::kInteger : Op::kConstant;
  constant.bits = gives_integer(op) ? static_cast<std::uint32_t>(std::llround(value))
                                    : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  constant.rate = 0;
  state.step = &constant;
}

[[gnu::flatten]] Interval Pruner::bound(const Tape& tape, const Cell& cell) {
  tape_ = &tape;
  const int size = static_cast<int>(tape.code.size());
  if (size > std::ssize(states_)) {
    states_.resize(size);
    constants_.resize(size);
  }
  for (int index = 0; index < size; ++index) {
    const Instruction& step = tape.code[index];
    StepState& state = states_[index];
    state.step = &step;
    state.source = index;
    state.place = state.stand_in = kUnused;
    state.ceiling = -HUGE_VAL;
    if (operand_count(step.op) == 0) {
      assign(state.interval, step.op == Op::kBall     ? ball_interval(step, cell)
                             : step.op == Op::kLinear ? linear_interval(step, cell)
                             : is_known(step.op)      ? interval_of(step)
                                                      : cell[static_cast<int>(step.op)]);
      continue;
    }
    const StepState& a = state_of(step.operands[0]);
    const StepState& b = state_of(step.operands[1]);
    const StepState& c = state_of(step.operands[2]);
    if (const StepState* passed = passed_operand(step.op, a, b, c)) {
      state.source = passed->source;
    } else {
      settle(index, a, b, c);
    }
  }
  return state_of(tape.outputs.front()).interval;
}

void Pruner::need(int step, double ceiling) {
  StepState& state = state_of(step);
  state.place = 0;
  state.ceiling = std::max(state.ceiling, ceiling);
}

// In a chain of unions, shapes that are all far away may still be near each other, so that their
// own union can drop none of them. Only a later, nearer shape shows that they do not matter.
void Pruner::need_operands(StepState& state) {
  const Op op = state.step->op;
  const auto [first, second, third] = state.step->operands;
  const Interval& a = state_of(first).interval;
  const Interval& b = state_of(second).interval;
  const Interval& c = state_of(third).interval;
  const double width = op == Op::kSmoothMin ? std::max(c.high, 0.0) : 0;
  if ((op != Op::kMin && op != Op::kSmoothMin) || a.may_be_nan || b.may_be_nan || c.may_be_nan ||
      !std::isfinite(a.low + b.low + c.low + width)) {
    for (const int operand : state.step->operands) need(operand, HUGE_VAL);
    return;
  }
  const auto above = [&](double value, double gap) {
    return value + gap + 1e-5 * (std::abs(value) + width) + 1e-30;  // With room for rounding.
  };
  const double out_of_reach = above(state.ceiling, width);
  if (std::max(a.low, b.low) > out_of_reach) {
    state.stand_in = b.low > out_of_reach ? first : second;
    return need(state.stand_in, state.ceiling);
  }
  // A blend lies at most a sixth of its width below both sides.
  const double clear = above(state.ceiling, width / 6);
  const auto ceiling_beside = [&](const Interval& other) {
    return std::min(above(other.high, width), other.low > clear ? clear : out_of_reach);
  };
  need(first, ceiling_beside(b));
  need(second, ceiling_beside(a));
  if (op == Op::kSmoothMin) need(third, HUGE_VAL);
}

[[gnu::flatten]] void Pruner::prune_into(Tape& result) {
  const int size = static_cast<int>(tape_->code.size());
  for (const int output : tape_->outputs) need(output, HUGE_VAL);
  for (int index = size - 1; index >= 0; --index) {
    StepState& state = states_[index];
    if (state.place != kUnused && operand_count(state.step->op) > 0) need_operands(state);
  }
  result.code.clear();
  for (int index = 0, place = 0; index < size; ++index) {
    StepState& state = states_[index];
    if (state.place == kUnused) continue;
    if (state.stand_in != kUnused) {
      state.place = state_of(state.stand_in).place;
      continue;
    }
    state.place = place++;
    Instruction& kept = result.code.emplace_back(*state.step);
    if (operand_count(kept.op) == 0) continue;
    for (int k = 0; k < 3; ++k) kept.operands[k] = state_of(state.step->operands[k]).place;
  }
  result.outputs = tape_->outputs;
  for (std::int32_t& output : result.outputs) output = state_of(output).place;
}

Tape Pruner::pruned() {
  Tape result;
  prune_into(result);
  return result;
}

}  // namespace sinew::implicit
