#include "core/implicit/expression/graph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/implicit/expression/batch.h"

namespace sinew::implicit {
namespace {

bool is_known(const Instruction& term) { return is_known(term.op); }

/// The factors of x, y, z and 1, and their rates. A constant is one too.
struct LinearForm {
  explicit LinearForm(const Instruction& term)
      : factors{term.vector[0], term.vector[1], term.vector[2], std::bit_cast<float>(term.bits)},
        rates{term.vector_rate[0], term.vector_rate[1], term.vector_rate[2], term.rate} {}

  /// Nothing if it might overflow.
  [[nodiscard]] std::optional<Instruction> instruction() const {
    Instruction term{Op::kConstant};
    for (int k = 0; k < 4; ++k) {
      if (!(std::abs(factors[k]) < 1e15 && std::abs(rates[k]) < 1e15)) return std::nullopt;
    }
    for (int axis = 0; axis < 3; ++axis) {
      term.vector[axis] = static_cast<float>(factors[axis]);
      term.vector_rate[axis] = static_cast<float>(rates[axis]);
      if (term.vector[axis] != 0 || term.vector_rate[axis] != 0) term.op = Op::kLinear;
    }
    term.bits = std::bit_cast<std::uint32_t>(static_cast<float>(factors[3]));
    term.rate = static_cast<float>(rates[3]);
    return term;
  }

  std::array<double, 4> factors;
  std::array<double, 4> rates;
};

bool is_offset_along(const Instruction& term, int axis) {
  for (int k = 0; k < 3; ++k) {
    if (term.vector[k] != (k == axis ? 1.0F : 0.0F) || term.vector_rate[k] != 0) return false;
  }
  return term.op == Op::kLinear;
}

}  // namespace

std::size_t Graph::Hash::operator()(const Instruction& term) const {
  std::size_t hash = static_cast<std::size_t>(term.op) + (std::size_t{term.bits} << 8);
  for (const Id operand : term.operands) hash = hash * 0x9e3779b97f4a7c15 + operand;
  for (const float place : term.vector) hash = hash * 31 + std::hash<float>()(place);
  return hash;
}

Graph::Graph() {
  for (const Op axis : {Op::kX, Op::kY, Op::kZ}) intern({axis});
}

Graph::Id Graph::constant(double value, double rate) {
  return intern({.op = Op::kConstant,
                 .bits = std::bit_cast<std::uint32_t>(static_cast<float>(value)),
                 .rate = static_cast<float>(rate)});
}

Graph::Id Graph::integer(std::uint32_t bits) { return intern({.op = Op::kInteger, .bits = bits}); }

Graph::Id Graph::offset(Id axis, double place, double rate) {
  Instruction along{Op::kLinear};
  along.vector[axis] = 1;
  return apply(Op::kSubtract, intern(along), constant(place, rate));
}

Graph::Id Graph::apply(Op op, Id a, Id b, Id c) {
  const int count = operand_count(op);
  if (count < 3) c = a;
  if (count < 2) b = a;
  if (const std::optional<Id> same = shortcut(op, a, b, c)) return *same;
  if (is_known(terms_[a]) && is_known(terms_[b]) && is_known(terms_[c])) {
    return intern(fold(op, {terms_[a], terms_[b], terms_[c]}));
  }
  if (const std::optional<Instruction> ball = as_ball(op, a, b, c)) return intern(*ball);
  if (const std::optional<Instruction> linear = as_linear(op, a, b)) return intern(*linear);
  if (op == Op::kMultiply && a == b) op = Op::kSquare;
  return intern({op, {a, b, c}});
}

std::optional<Graph::Id> Graph::shortcut(Op op, Id a, Id b, Id c) const {
  switch (op) {
    case Op::kAdd:
      if (is_still(a, 0)) return b;
      [[fallthrough]];
    case Op::kSubtract:
      if (is_still(b, 0)) return a;
      break;
    case Op::kMultiply:
      // Matrices are full of zeros. A position is finite, so its product with zero is no NaN.
      if (is_still(a, 1) || (is_still(b, 0) && a <= kZ)) return b;
      if (is_still(a, 0) && b <= kZ) return a;
      [[fallthrough]];
    case Op::kDivide:
      if (is_still(b, 1)) return a;
      break;
    case Op::kMin:
    case Op::kMax:
      if (a == b) return a;
      break;
    case Op::kSelect:
      if (is_known(terms_[c])) return known_float(c) != 0 ? b : a;
      [[fallthrough]];
    case Op::kMix:
      if (a == b || is_still(c, 0)) return a;
      if (is_still(c, 1)) return b;
      break;
    default:
      break;
  }
  return std::nullopt;
}

std::optional<Instruction> Graph::as_ball(Op op, Id a, Id b, Id c) const {
  const auto is_modest = [&](Id id) {
    return terms_[id].op == Op::kConstant &&
           std::abs(std::bit_cast<float>(terms_[id].bits)) < 1e15F &&
           std::isfinite(terms_[id].rate);
  };
  if (Instruction ball = terms_[a]; op == Op::kSubtract && ball.op == Op::kBall && ball.bits == 0 &&
                                    ball.rate == 0 && is_modest(b)) {
    ball.bits = terms_[b].bits;
    ball.rate = terms_[b].rate;
    return ball;
  }
  if (op != Op::kLength) return std::nullopt;
  Instruction ball{Op::kBall};
  for (Id axis = kX; const Id id : {a, b, c}) {
    const Instruction& term = terms_[id];
    if (term.op == Op::kSubtract && term.operands[0] == axis && is_modest(term.operands[1])) {
      ball.vector[axis] = std::bit_cast<float>(terms_[term.operands[1]].bits);
      ball.vector_rate[axis] = terms_[term.operands[1]].rate;
    } else if (is_offset_along(term, axis)) {
      ball.vector[axis] = -std::bit_cast<float>(term.bits);
      ball.vector_rate[axis] = -term.rate;
    } else if (id != axis) {
      return std::nullopt;
    }
    ++axis;
  }
  return ball;
}

std::optional<Instruction> Graph::as_linear(Op op, Id a, Id b) const {
  if (op == Op::kMultiply && terms_[a].op == Op::kConstant) std::swap(a, b);
  const auto is_flat = [&](Id id) {
    return terms_[id].op == Op::kLinear || terms_[id].op == Op::kConstant;
  };
  const bool scales = op == Op::kMultiply && terms_[b].op == Op::kConstant;
  if (!is_flat(a) || !is_flat(b) || !(scales || op == Op::kAdd || op == Op::kSubtract))
    return std::nullopt;
  LinearForm form(terms_[a]);
  const LinearForm other(terms_[b]);
  const double sign = op == Op::kSubtract ? -1 : 1;
  for (int k = 0; k < 4; ++k) {
    if (scales) {
      form.rates[k] = form.rates[k] * other.factors[3] + form.factors[k] * other.rates[3];
      form.factors[k] *= other.factors[3];
    } else {
      form.rates[k] += sign * other.rates[k];
      form.factors[k] += sign * other.factors[k];
    }
  }
  return form.instruction();
}

bool Graph::is_still(Id id, float value) const {
  return terms_[id].op == Op::kConstant && terms_[id].rate == 0 && known_float(id) == value;
}

std::optional<float> Graph::known_float(Id id) const {
  if (!is_known(terms_[id])) return std::nullopt;
  return std::bit_cast<float>(terms_[id].bits);
}

std::optional<std::uint32_t> Graph::known_bits(Id id) const {
  if (!is_known(terms_[id])) return std::nullopt;
  return terms_[id].bits;
}

Graph::Id Graph::intern(const Instruction& term) {
  const auto [place, is_new] = ids_.try_emplace(term, size());
  if (is_new) terms_.push_back(term);
  return place->second;
}

Tape Graph::tape(const std::vector<Id>& outputs) const { return needed_code(terms_, outputs); }

}  // namespace sinew::implicit
