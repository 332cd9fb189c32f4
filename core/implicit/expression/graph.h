#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/implicit/expression/tape.h"

namespace sinew::implicit {

/// Builds the expression graph of a field at one instant, with common subexpressions shared by
/// hash-consing. Constants are folded, along with their rates of change.
class Graph {
 public:
  using Id = std::int32_t;
  static constexpr Id kX = 0, kY = 1, kZ = 2;

  Graph();

  /// `rate` is its change per second.
  Id constant(double value, double rate = 0);
  Id integer(std::uint32_t bits);
  /// The position along `axis`, less a place that moves at `rate`. Sums and multiples of such terms
  /// collapse into one step, which rounds differently from the steps as written.
  Id offset(Id axis, double place, double rate = 0);
  /// Takes as many operands as `op` has. Also drops steps that change nothing, such as a sum with
  /// zero or a choice between equals, and makes a term times itself a square.
  Id apply(Op op, Id a, Id b = 0, Id c = 0);

  /// Nothing if the term depends on the position.
  [[nodiscard]] std::optional<float> known_float(Id id) const;
  [[nodiscard]] std::optional<std::uint32_t> known_bits(Id id) const;

  [[nodiscard]] const Instruction& term(Id id) const { return terms_[id]; }
  [[nodiscard]] int size() const { return static_cast<int>(terms_.size()); }

  /// The terms that `outputs` need, in running order.
  [[nodiscard]] Tape tape(const std::vector<Id>& outputs) const;

 private:
  struct Hash {
    std::size_t operator()(const Instruction& term) const;
  };

  Id intern(const Instruction& term);
  [[nodiscard]] bool is_still(Id id, float value) const;
  [[nodiscard]] std::optional<Id> shortcut(Op op, Id a, Id b, Id c) const;
  /// The step as one ball, if it is length(position - centre), or that less a radius.
  [[nodiscard]] std::optional<Instruction> as_ball(Op op, Id a, Id b, Id c) const;
  /// The step as one linear step, if it scales, shifts or sums such steps.
  [[nodiscard]] std::optional<Instruction> as_linear(Op op, Id a, Id b) const;

  std::vector<Instruction> terms_;
  std::unordered_map<Instruction, Id, Hash> ids_;
};

}  // namespace sinew::implicit
