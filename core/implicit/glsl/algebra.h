#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <stop_token>
#include <unordered_map>
#include <vector>

#include "core/implicit/expression/graph.h"

namespace sinew::implicit::glsl {

using Id = Graph::Id;

/// The scalars of a GLSL value. Matrices run column by column.
using Value = std::vector<Id>;

/// Scalar arithmetic on a graph, within a budget, and the simplifications that let loops end.
class Algebra {
 public:
  /// Thrown when the budget is spent.
  struct Exhausted {};

  Algebra(Graph& graph, std::stop_token stop);

  /// Gives the next function its own budget, out of one for all of them.
  void renew_budget();
  void spend(std::size_t steps);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  Id number(double value, double rate = 0) { return graph_.constant(value, rate); }
  Id integer(std::uint32_t bits) { return graph_.integer(bits); }
  [[nodiscard]] Id truth(bool value) const { return value ? true_ : false_; }
  Id apply(Op op, Id a, Id b = 0, Id c = 0);

  Id add(Id a, Id b) { return apply(Op::kAdd, a, b); }
  Id subtract(Id a, Id b) { return apply(Op::kSubtract, a, b); }
  Id multiply(Id a, Id b) { return apply(Op::kMultiply, a, b); }
  Id divide(Id a, Id b) { return apply(Op::kDivide, a, b); }
  Id less(Id a, Id b) { return apply(Op::kLess, a, b); }

  /// Nothing if the truth depends on the position.
  [[nodiscard]] std::optional<bool> decided(Id truth) const;
  Id negation(Id truth);
  Id both(Id a, Id b);
  Id either(Id a, Id b);
  Id choose(Id condition, Id if_true, Id if_false);
  Value choose(Id condition, const Value& if_true, Value if_false);

  /// These track the ranges of integers, so that `i < n` can end a loop when n is a choice between
  /// constants, or is clamped.
  Id int_add(Id a, Id b);
  Id int_subtract(Id a, Id b);
  Id int_less(Id a, Id b);
  Id uint_less(Id a, Id b);

 private:
  struct Range {
    std::int64_t low = std::numeric_limits<std::int32_t>::min();
    std::int64_t high = std::numeric_limits<std::int32_t>::max();
  };

  [[nodiscard]] std::optional<Id> negated(Id truth) const;
  [[nodiscard]] Range range(Id id) const;
  Id within(Id id, Range bounds);

  Graph& graph_;
  std::stop_token stop_;
  Id false_, true_;
  std::int64_t steps_ = 0, step_limit_ = 0;
  int first_term_, term_limit_ = 0;
  std::unordered_map<Id, Range> ranges_;
};

}  // namespace sinew::implicit::glsl
