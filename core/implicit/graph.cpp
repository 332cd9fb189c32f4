#include "core/implicit/graph.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/implicit/batch.h"

namespace sinew::implicit {
namespace {

bool is_known(const Instruction& term) {
  return term.op == Op::kConstant || term.op == Op::kInteger;
}

}  // namespace

std::size_t Graph::Hash::operator()(const Instruction& term) const {
  std::size_t hash = static_cast<std::size_t>(term.op) + (std::size_t{term.bits} << 8);
  for (const Id operand : term.operands) hash = hash * 0x9e3779b97f4a7c15 + operand;
  for (const float place : term.centre) hash = hash * 31 + std::hash<float>()(place);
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

Graph::Id Graph::apply(Op op, Id a, Id b, Id c) {
  const int count = operand_count(op);
  if (count < 3) c = a;
  if (count < 2) b = a;
  if (const std::optional<Id> same = shortcut(op, a, b, c)) return *same;
  if (is_known(terms_[a]) && is_known(terms_[b]) && is_known(terms_[c])) {
    return intern(fold(op, {terms_[a], terms_[b], terms_[c]}));
  }
  if (const std::optional<Instruction> ball = as_ball(op, a, b, c)) return intern(*ball);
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
    const Instruction& offset = terms_[id];
    if (offset.op == Op::kSubtract && offset.operands[0] == axis && is_modest(offset.operands[1])) {
      ball.centre[axis] = std::bit_cast<float>(terms_[offset.operands[1]].bits);
      ball.velocity[axis] = terms_[offset.operands[1]].rate;
    } else if (id != axis) {
      return std::nullopt;
    }
    ++axis;
  }
  return ball;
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
