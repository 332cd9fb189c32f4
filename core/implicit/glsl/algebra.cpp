#include "core/implicit/glsl/algebra.h"

#include <algorithm>
#include <utility>

#include "core/geometry/errors.h"

namespace sinew::implicit::glsl {
namespace {

// Terms include constants and those that turn out not to be needed.
constexpr std::int64_t kStepsPerFunction = 16'000'000, kStepsInAll = 2 * kStepsPerFunction;
constexpr int kTermsPerFunction = 700'000, kTermsInAll = 2 * kTermsPerFunction;
constexpr std::size_t kStepsPerTerm = 3;

}  // namespace

Algebra::Algebra(Graph& graph, std::stop_token stop)
    : graph_(graph),
      stop_(std::move(stop)),
      false_(graph.constant(0)),
      true_(graph.constant(1)),
      first_term_(graph.size()) {
  renew_budget();
}

void Algebra::renew_budget() {
  step_limit_ = std::min(steps_ + kStepsPerFunction, kStepsInAll);
  term_limit_ = std::min(graph_.size() + kTermsPerFunction, first_term_ + kTermsInAll);
}

void Algebra::spend(std::size_t steps) {
  throw_if_stopped(stop_);
  steps_ += static_cast<std::int64_t>(steps);
  if (steps_ > step_limit_ || graph_.size() > term_limit_) throw Exhausted();
}

Id Algebra::apply(Op op, Id a, Id b, Id c) {
  spend(kStepsPerTerm);
  return graph_.apply(op, a, b, c);
}

std::optional<bool> Algebra::decided(Id truth) const {
  const std::optional<float> value = graph_.known_float(truth);
  return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<Id> Algebra::negated(Id truth) const {
  const Instruction& term = graph_.term(truth);
  if (term.op == Op::kSubtract && term.operands[0] == true_) return term.operands[1];
  return std::nullopt;
}

Id Algebra::negation(Id truth) {
  const std::optional<Id> opposite = negated(truth);
  return opposite ? *opposite : subtract(true_, truth);
}

Id Algebra::both(Id a, Id b) {
  if (const std::optional<bool> known = decided(a)) return *known ? b : false_;
  if (const std::optional<bool> known = decided(b)) return *known ? a : false_;
  return apply(Op::kMin, a, b);
}

Id Algebra::either(Id a, Id b) {
  if (const std::optional<bool> known = decided(a)) return *known ? true_ : b;
  if (const std::optional<bool> known = decided(b)) return *known ? true_ : a;
  return apply(Op::kMax, a, b);
}

Id Algebra::choose(Id condition, Id if_true, Id if_false) {
  if (if_true == if_false) return if_true;
  if (const std::optional<bool> known = decided(condition)) return *known ? if_true : if_false;
  if (const std::optional<Id> opposite = negated(condition)) {
    condition = *opposite;
    std::swap(if_true, if_false);
  }
  // Short circuits pass on their own test, and `test && false` must fold for a loop to end.
  if (if_true == condition || negated(if_true) == condition) if_true = truth(if_true == condition);
  if (if_false == condition || negated(if_false) == condition) {
    if_false = truth(if_false != condition);
  }
  if (if_true == true_ && if_false == false_) return condition;

  const Instruction test = graph_.term(condition);
  const bool picks_lesser = if_true == test.operands[0] && if_false == test.operands[1];
  const bool picks_greater = if_true == test.operands[1] && if_false == test.operands[0];
  if ((test.op == Op::kLess || test.op == Op::kLessEqual) && (picks_lesser || picks_greater)) {
    return apply(picks_lesser ? Op::kMin : Op::kMax, test.operands[0], test.operands[1]);
  }
  const Range a = range(if_true), b = range(if_false);
  Range bounds{std::min(a.low, b.low), std::max(a.high, b.high)};
  if (test.op == Op::kIntLess && picks_lesser) bounds.high = std::min(a.high, b.high);
  if (test.op == Op::kIntLess && picks_greater) bounds.low = std::max(a.low, b.low);
  return within(apply(Op::kSelect, if_false, if_true, condition), bounds);
}

Value Algebra::choose(Id condition, const Value& if_true, Value if_false) {
  spend(if_true.size() / 2);
  for (std::size_t i = 0; i < if_true.size(); ++i) {
    if_false[i] = choose(condition, if_true[i], if_false[i]);
  }
  return if_false;
}

Algebra::Range Algebra::range(Id id) const {
  if (const Instruction& term = graph_.term(id); term.op == Op::kInteger) {
    const auto value = static_cast<std::int32_t>(term.bits);
    return {value, value};
  }
  const auto found = ranges_.find(id);
  return found == ranges_.end() ? Range() : found->second;
}

Id Algebra::within(Id id, Range bounds) {
  const Range all;
  const bool may_wrap = bounds.low < all.low || bounds.high > all.high;
  const bool says_something = bounds.low > all.low || bounds.high < all.high;
  if (!may_wrap && says_something && bounds.low < bounds.high) ranges_[id] = bounds;
  return id;
}

Id Algebra::int_add(Id a, Id b) {
  const Range x = range(a), y = range(b);
  return within(apply(Op::kIntAdd, a, b), {x.low + y.low, x.high + y.high});
}

Id Algebra::int_subtract(Id a, Id b) {
  const Range x = range(a), y = range(b);
  return within(apply(Op::kIntSubtract, a, b), {x.low - y.high, x.high - y.low});
}

Id Algebra::int_less(Id a, Id b) {
  const Range x = range(a), y = range(b);
  if (x.high < y.low) return true_;
  if (x.low >= y.high) return false_;
  return apply(Op::kIntLess, a, b);
}

Id Algebra::uint_less(Id a, Id b) {
  if (range(a).low >= 0 && range(b).low >= 0) return int_less(a, b);
  const Id sign = integer(0x80000000);
  const Id shifted_a = apply(Op::kBitXor, a, sign);
  return int_less(shifted_a, apply(Op::kBitXor, b, sign));
}

}  // namespace sinew::implicit::glsl
