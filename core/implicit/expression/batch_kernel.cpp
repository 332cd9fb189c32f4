#include "core/implicit/expression/batch_kernel.h"

#include <algorithm>
#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/implicit/expression/batch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/implicit/expression/math_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::implicit::HWY_NAMESPACE {
namespace {

using F = Floats;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kUints;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr std::size_t kRow = Batch::kLanes;

HWY_INLINE auto uints(F a) { return hn::BitCast(kUints, a); }
HWY_INLINE auto ints(F a) { return hn::BitCast(kInts, a); }

template <class Integers>
HWY_INLINE F stored(Integers a) {
  return hn::BitCast(kFloats, a);
}

template <class Mask>
HWY_INLINE F truth(Mask mask) {
  return hn::IfThenElseZero(hn::RebindMask(kFloats, mask), all(1));
}

HWY_INLINE auto takes_lower(F a, F b) { return hn::Or(b < a, hn::IsNaN(a)); }
HWY_INLINE auto takes_higher(F a, F b) { return hn::Or(b > a, hn::IsNaN(a)); }
HWY_INLINE F unit(F a) { return hn::IfThenElse(a > all(0), hn::Min(a, all(1)), all(0)); }

constexpr bool is_blend(Op op) { return op == Op::kSmoothMin || op == Op::kBlendWeight; }

/// How far two fields are into a blend of width `k`: 1 where they are equal, 0 once `k` apart.
HWY_INLINE F overlap(F a, F b, F k, F inverse_k) {
  const F gap = hn::Abs(a - b);
  return hn::IfThenElseZero(gap < k, all(1) - gap * inverse_k);
}

HWY_INLINE F blend_weight(F a, F b, F e) {
  const F minor = all(0.5F) * e * e;
  return hn::IfThenElse(takes_lower(a, b), all(1) - minor, minor);
}

/// `e` is the overlap, for a blend.
template <Op kOp>
HWY_INLINE F float_value(F a, F b, F c, F e) {
  if (kOp == Op::kNegate) return hn::Neg(a);
  if (kOp == Op::kAbs) return hn::Abs(a);
  if (kOp == Op::kSquare) return a * a;
  if (kOp == Op::kSqrt) return hn::Sqrt(a);
  if (kOp == Op::kFloor) return hn::Floor(a);
  if (kOp == Op::kRound) return hn::Round(a);
  if (kOp == Op::kEase) return unit(a) * unit(a) * (all(3) - all(2) * unit(a));
  if (kOp == Op::kSin || kOp == Op::kCos) return wave<kOp == Op::kSin>(a);
  if (kOp == Op::kAsin || kOp == Op::kAcos) return arc<kOp == Op::kAsin>(a);
  if (kOp == Op::kTanh) return tanh(a);
  if (kOp == Op::kExp) return exp(a);
  if (kOp == Op::kLog) return log(a);
  if (kOp == Op::kAdd) return a + b;
  if (kOp == Op::kSubtract) return a - b;
  if (kOp == Op::kMultiply) return a * b;
  if (kOp == Op::kDivide) return a / b;
  if (kOp == Op::kMod) return a - b * hn::Floor(a / b);
  if (kOp == Op::kMin) return hn::IfThenElse(takes_lower(a, b), b, a);
  if (kOp == Op::kMax) return hn::IfThenElse(takes_higher(a, b), b, a);
  if (kOp == Op::kAtan2) return atan2(a, b);
  if (kOp == Op::kPow) return pow(a, b);
  if (kOp == Op::kLess) return truth(a < b);
  if (kOp == Op::kLessEqual) return truth(a <= b);
  if (kOp == Op::kEqual) return truth(a == b);
  if (kOp == Op::kSelect) return hn::IfThenElse(c == all(0), a, b);
  if (kOp == Op::kLength) return hn::Sqrt(a * a + b * b + c * c);
  if (kOp == Op::kBlendWeight) return blend_weight(a, b, e);
  if (kOp == Op::kMix) {
    const F mixed = a * (all(1) - c) + b * c;
    return hn::IfThenElse(c == all(0), a, hn::IfThenElse(c == all(1), b, mixed));
  }
  if (kOp == Op::kSmoothMin) {
    return hn::IfThenElse(takes_lower(a, b), b, a) - c * e * e * e * all(1.0F / 6);
  }
  return a;
}

template <Op kOp>
HWY_INLINE F integer_value(F a, F b) {
  const auto shift = hn::And(uints(b), hn::Set(kUints, 31));
  if (kOp == Op::kIntToFloat) return hn::ConvertTo(kFloats, ints(a));
  if (kOp == Op::kFloatToInt) return stored(hn::ConvertTo(kInts, a));
  if (kOp == Op::kIntLess) return truth(ints(a) < ints(b));
  if (kOp == Op::kIntEqual) return truth(ints(a) == ints(b));
  if (kOp == Op::kIntAdd) return stored(uints(a) + uints(b));
  if (kOp == Op::kIntSubtract) return stored(uints(a) - uints(b));
  if (kOp == Op::kIntMultiply) return stored(uints(a) * uints(b));
  if (kOp == Op::kBitAnd) return hn::And(a, b);
  if (kOp == Op::kBitOr) return hn::Or(a, b);
  if (kOp == Op::kBitXor) return hn::Xor(a, b);
  if (kOp == Op::kShiftLeft) return stored(uints(a) << shift);
  if (kOp == Op::kShiftRight) return stored(uints(a) >> shift);
  if (kOp == Op::kShiftRightSigned) return stored(ints(a) >> hn::BitCast(kInts, shift));
  if (kOp == Op::kFloatBits || kOp == Op::kBitsToFloat) return a;
  return lane_by_lane(a, b, [](float x, float y) {
    const auto u = std::bit_cast<std::uint32_t>(x);
    const auto v = std::bit_cast<std::uint32_t>(y);
    if (kOp == Op::kUintToFloat) return static_cast<float>(u);
    std::int64_t whole = 0;
    if (kOp == Op::kFloatToUint && std::abs(x) < 0x1p62F) whole = static_cast<std::int64_t>(x);
    if (kOp == Op::kUintDivide && v != 0) whole = u / v;
    if (kOp == Op::kIntDivide && v != 0)
      whole = std::int64_t{std::bit_cast<std::int32_t>(x)} / std::bit_cast<std::int32_t>(y);
    return std::bit_cast<float>(static_cast<std::uint32_t>(whole));
  });
}

/// The derivatives of the result `v` by each operand.
struct Partials {
  F by[3];
};

template <Op kOp>
HWY_INLINE Partials partials(F a, F b, F c, F e, F v) {
  const F one = all(1);
  const F zero = all(0);
  if (kOp == Op::kNegate) return {all(-1)};
  if (kOp == Op::kAbs) return {hn::CopySign(one, a)};
  if (kOp == Op::kSquare) return {a + a};
  if (kOp == Op::kSqrt) return {hn::IfThenElseZero(v > zero, all(0.5F) / v)};
  if (kOp == Op::kEase) return {all(6) * unit(a) * (one - unit(a))};
  if (kOp == Op::kSin) return {wave<false>(a)};
  if (kOp == Op::kCos) return {hn::Neg(wave<true>(a))};
  if (kOp == Op::kAsin || kOp == Op::kAcos) {
    const F sign = all(kOp == Op::kAsin ? 1 : -1);
    return {hn::IfThenElseZero(a * a < one, sign / hn::Sqrt(one - a * a))};
  }
  if (kOp == Op::kTanh) return {one - v * v};
  if (kOp == Op::kExp) return {v};
  if (kOp == Op::kLog) return {one / a};
  if (kOp == Op::kAdd) return {one, one};
  if (kOp == Op::kSubtract) return {one, all(-1)};
  if (kOp == Op::kMultiply) return {b, a};
  if (kOp == Op::kDivide) return {one / b, hn::Neg(v / b)};
  if (kOp == Op::kMod) return {one, hn::Neg(hn::Floor(a / b))};
  if (kOp == Op::kAtan2) return {b / (a * a + b * b), hn::Neg(a / (a * a + b * b))};
  if (kOp == Op::kPow) {
    return {hn::IfThenZeroElse(a == zero, b * v / a), hn::IfThenElseZero(a > zero, v * log(a))};
  }
  if (kOp == Op::kMin || kOp == Op::kMax) {
    const F share = truth(kOp == Op::kMin ? takes_lower(a, b) : takes_higher(a, b));
    return {one - share, share};
  }
  if (kOp == Op::kSelect || kOp == Op::kMix) return {one - c, c, kOp == Op::kMix ? b - a : zero};
  if (kOp == Op::kLength) {
    const F inverse = hn::IfThenElseZero(v > zero, one / v);
    return {a * inverse, b * inverse, c * inverse};
  }
  if (kOp == Op::kSmoothMin) {
    const F share = blend_weight(a, b, e);
    return {one - share, share, e * e * (e * all(1.0F / 3) - all(0.5F))};
  }
  return {zero, zero, zero};
}

struct Step {
  const float* operands[3];
  std::size_t strides[3];  ///< From one SIMD vector to the next, or zero if there is only one.
  float* target;
  std::size_t count;
  bool with_slopes;
};

template <Op kOp, bool kWithSlopes>
HWY_INLINE void run_lanes(const Step& step) {
  constexpr bool kIsWhole = takes_integers(kOp) || gives_integer(kOp);
  const float* from[3] = {step.operands[0], step.operands[1], step.operands[2]};
  const auto [first_stride, second_stride, third_stride] = std::to_array(step.strides);
  const auto inverse = [](F width) HWY_ATTR {
    return all(1) / hn::Max(width, all(std::numeric_limits<float>::min()));
  };
  F inverse_width = inverse(hn::Load(kFloats, from[2]));
  float* const end = step.target + step.count;
  for (float* target = step.target; target < end; target += hn::Lanes(kFloats)) {
    const F a = hn::Load(kFloats, from[0]);
    const F b = hn::Load(kFloats, from[1]);
    const F c = hn::Load(kFloats, from[2]);
    if (is_blend(kOp) && HWY_UNLIKELY(third_stride != 0)) inverse_width = inverse(c);
    const F e = overlap(a, b, c, inverse_width);
    const F v = kIsWhole ? integer_value<kOp>(a, b) : float_value<kOp>(a, b, c, e);
    hn::Store(v, kFloats, target);
    if constexpr (kWithSlopes) {
      const Partials partial = partials<kOp>(a, b, c, e, v);
      for (std::size_t at = kRow; at < kRowsWithSlopes * kRow; at += kRow) {
        const auto share = [&](int k) HWY_ATTR {
          // The side that a choice leaves out may be infinite or NaN.
          const F slope = hn::Load(kFloats, from[k] + at);
          const auto is_idle = hn::Or(partial.by[k] == all(0), slope == all(0));
          return hn::IfThenZeroElse(is_idle, partial.by[k] * slope);
        };
        F sum = share(0);
        if (operand_count(kOp) > 1) sum = sum + share(1);
        if (operand_count(kOp) > 2) sum = sum + share(2);
        hn::Store(sum, kFloats, target + at);
      }
    }
    from[0] += first_stride;
    from[1] += second_stride;
    from[2] += third_stride;
  }
}

template <Op kOp>
void run_step(const Step& step) {
  step.with_slopes ? run_lanes<kOp, true>(step) : run_lanes<kOp, false>(step);
}

template <int... kOffsets>
constexpr auto step_table(std::integer_sequence<int, kOffsets...>) {
  return std::array{&run_step<static_cast<Op>(static_cast<int>(Op::kNegate) + kOffsets)>...};
}

struct Triple {
  F x, y, z;
};

HWY_INLINE Triple all_of(const float (&vector)[3]) {
  return {all(vector[0]), all(vector[1]), all(vector[2])};
}

HWY_INLINE Triple position_at(const float* position, std::size_t lane) {
  return {hn::Load(kFloats, position + lane), hn::Load(kFloats, position + kRow + lane),
          hn::Load(kFloats, position + 2 * kRow + lane)};
}

HWY_INLINE F dot(const Triple& a, const Triple& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

HWY_INLINE void store_slopes(const Triple& gradient, F rate, float* value) {
  hn::Store(gradient.x, kFloats, value + kRow);
  hn::Store(gradient.y, kFloats, value + 2 * kRow);
  hn::Store(gradient.z, kFloats, value + 3 * kRow);
  hn::Store(rate, kFloats, value + 4 * kRow);
}

/// A step of no operand, other than a coordinate.
template <Op kOp>
HWY_INLINE void load(const Instruction& instruction, const float* position, float* target,
                     std::size_t count, bool with_slopes) {
  const F number = stored(hn::Set(kUints, instruction.bits));
  const F rate = all(instruction.rate);
  const Triple vector = all_of(instruction.vector);
  const Triple vector_rate = all_of(instruction.vector_rate);
  for (std::size_t lane = 0; lane < count; lane += hn::Lanes(kFloats)) {
    if constexpr (kOp == Op::kBall) {
      const Triple p = position_at(position, lane);
      const Triple offset{p.x - vector.x, p.y - vector.y, p.z - vector.z};
      const F length = hn::Sqrt(dot(offset, offset));
      hn::Store(length - number, kFloats, target + lane);
      if (!with_slopes) continue;
      const F inverse = hn::IfThenElseZero(length > all(0), all(1) / length);
      const Triple way{offset.x * inverse, offset.y * inverse, offset.z * inverse};
      store_slopes(way, hn::Neg(rate + dot(way, vector_rate)), target + lane);
    } else if constexpr (kOp == Op::kLinear) {
      const Triple p = position_at(position, lane);
      hn::Store(dot(vector, p) + number, kFloats, target + lane);
      if (with_slopes) store_slopes(vector, dot(vector_rate, p) + rate, target + lane);
    } else {
      hn::Store(number, kFloats, target + lane);
      if (with_slopes) store_slopes({all(0), all(0), all(0)}, rate, target + lane);
    }
  }
}

void load_coordinate(int axis, const float* position, float* target, std::size_t count,
                     bool with_slopes) {
  const Triple way{all(axis == 0 ? 1 : 0), all(axis == 1 ? 1 : 0), all(axis == 2 ? 1 : 0)};
  for (std::size_t lane = 0; lane < count; lane += hn::Lanes(kFloats)) {
    hn::Store(hn::Load(kFloats, position + axis * kRow + lane), kFloats, target + lane);
    if (with_slopes) store_slopes(way, all(0), target + lane);
  }
}

}  // namespace

void run_code(std::span<const Instruction> code, const StepRegisters* step_registers,
              const float* position, float* registers, int count, bool with_slopes) {
  constexpr int kFirst = static_cast<int>(Op::kNegate);
  static constexpr auto kSteps = step_table(
      std::make_integer_sequence<int, static_cast<int>(Op::kBlendWeight) + 1 - kFirst>());
  const std::size_t stride = kRow * (with_slopes ? kRowsWithSlopes : 1);
  const std::size_t width = hn::Lanes(kFloats);
  const auto lanes = static_cast<std::size_t>(count);
  for (const Instruction& instruction : code) {
    const StepRegisters& assigned = *step_registers++;
    const Op op = instruction.op;
    float* const target = registers + assigned.target * stride;
    if (operand_count(op) > 0) {
      const auto from = [&](int k) { return registers + assigned.operands[k] * stride; };
      const auto gap = [&](int k) { return assigned.reads_uniform[k] ? 0 : width; };
      kSteps[static_cast<int>(op) - kFirst](
          {{from(0), from(1), from(2)}, {gap(0), gap(1), gap(2)}, target, lanes, with_slopes});
    } else if (op == Op::kBall) {
      load<Op::kBall>(instruction, position, target, lanes, with_slopes);
    } else if (op == Op::kLinear) {
      load<Op::kLinear>(instruction, position, target, lanes, with_slopes);
    } else if (is_known(op)) {
      load<Op::kConstant>(instruction, position, target, assigned.is_uniform ? 1 : lanes,
                          with_slopes);
    } else {
      load_coordinate(static_cast<int>(op), position, target, lanes, with_slopes);
    }
  }
}

}  // namespace sinew::implicit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::implicit {

HWY_EXPORT(run_code);

void run_kernel(std::span<const Instruction> code, const StepRegisters* step_registers,
                const float* position, float* registers, int count, bool with_slopes) {
  HWY_DYNAMIC_DISPATCH(run_code)(code, step_registers, position, registers, count, with_slopes);
}

}  // namespace sinew::implicit
#endif
