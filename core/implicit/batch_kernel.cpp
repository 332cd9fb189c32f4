#include "core/implicit/batch_kernel.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/implicit/batch_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/implicit/math_lanes-inl.h"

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

/// How far two fields are into a blend of width `k`: 1 where they are equal, 0 once `k` apart.
HWY_INLINE F overlap(F a, F b, F k) {
  const F gap = hn::Abs(a - b);
  return hn::IfThenElseZero(gap < k, all(1) - gap / k);
}

HWY_INLINE F blend_weight(F a, F b, F k) {
  const F e = overlap(a, b, k);
  const F minor = all(0.5F) * e * e;
  return hn::IfThenElse(takes_lower(a, b), all(1) - minor, minor);
}

template <Op kOp>
HWY_INLINE F float_value(F a, F b, F c) {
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
  if (kOp == Op::kBlendWeight) return blend_weight(a, b, c);
  if (kOp == Op::kMix) {
    const F mixed = a * (all(1) - c) + b * c;
    return hn::IfThenElse(c == all(0), a, hn::IfThenElse(c == all(1), b, mixed));
  }
  if (kOp == Op::kSmoothMin) {
    const F e = overlap(a, b, c);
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
HWY_INLINE Partials partials(F a, F b, F c, F v) {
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
    const F e = overlap(a, b, c);
    const F share = blend_weight(a, b, c);
    return {one - share, share, e * e * (e * all(1.0F / 3) - all(0.5F))};
  }
  return {zero, zero, zero};
}

struct Step {
  const float* operands[3];
  float* target;
  std::size_t count;
  bool with_slopes;
};

template <Op kOp>
void run_step(const Step step) {
  constexpr bool kIsWhole = takes_integers(kOp) || gives_integer(kOp);
  for (std::size_t lane = 0; lane < step.count; lane += hn::Lanes(kFloats)) {
    const F a = hn::Load(kFloats, step.operands[0] + lane);
    const F b = hn::Load(kFloats, step.operands[1] + lane);
    const F c = hn::Load(kFloats, step.operands[2] + lane);
    const F v = kIsWhole ? integer_value<kOp>(a, b) : float_value<kOp>(a, b, c);
    hn::Store(v, kFloats, step.target + lane);
    if (!step.with_slopes) continue;
    const Partials partial = partials<kOp>(a, b, c, v);
    for (std::size_t at = lane + kRow; at < kRowsWithSlopes * kRow; at += kRow) {
      F sum = all(0);
      for (int k = 0; k < operand_count(kOp); ++k) {
        // The side that a choice leaves out may be infinite or NaN.
        const F slope = hn::Load(kFloats, step.operands[k] + at);
        const auto is_idle = hn::Or(partial.by[k] == all(0), slope == all(0));
        sum = sum + hn::IfThenZeroElse(is_idle, partial.by[k] * slope);
      }
      hn::Store(sum, kFloats, step.target + at);
    }
  }
}

template <int... kOffsets>
constexpr auto step_table(std::integer_sequence<int, kOffsets...>) {
  return std::array{&run_step<static_cast<Op>(static_cast<int>(Op::kNegate) + kOffsets)>...};
}

HWY_INLINE void fill(F value, float* row, std::size_t count) {
  for (std::size_t lane = 0; lane < count; lane += hn::Lanes(kFloats))
    hn::Store(value, kFloats, row + lane);
}

void load_ball(const Instruction ball, const float* position, const Step step) {
  for (std::size_t lane = 0; lane < step.count; lane += hn::Lanes(kFloats)) {
    const auto offset = [&](int axis) HWY_ATTR {
      return hn::Load(kFloats, position + axis * kRow + lane) - all(ball.centre[axis]);
    };
    const F offsets[3] = {offset(0), offset(1), offset(2)};
    const F length = float_value<Op::kLength>(offsets[0], offsets[1], offsets[2]);
    hn::Store(length - all(std::bit_cast<float>(ball.bits)), kFloats, step.target + lane);
    if (!step.with_slopes) continue;
    const Partials way = partials<Op::kLength>(offsets[0], offsets[1], offsets[2], length);
    F rate = all(-ball.rate);
    for (int axis = 0; axis < 3; ++axis) {
      hn::Store(way.by[axis], kFloats, step.target + (1 + axis) * kRow + lane);
      rate = rate - way.by[axis] * all(ball.velocity[axis]);
    }
    hn::Store(rate, kFloats, step.target + 4 * kRow + lane);
  }
}

void load(const Instruction& instruction, const float* position, const Step& step) {
  if (instruction.op == Op::kBall) return load_ball(instruction, position, step);
  const int axis = std::min(static_cast<int>(instruction.op), 3);
  if (axis == 3) {
    fill(stored(hn::Set(kUints, instruction.bits)), step.target, step.count);
  } else {
    for (std::size_t lane = 0; lane < step.count; lane += hn::Lanes(kFloats))
      hn::Store(hn::Load(kFloats, position + axis * kRow + lane), kFloats, step.target + lane);
  }
  for (int along = 0; along < 4 && step.with_slopes; ++along) {
    const float slope = axis == 3 ? instruction.rate : 1;
    fill(all(along == axis ? slope : 0), step.target + (1 + along) * kRow, step.count);
  }
}

}  // namespace

void run_code(std::span<const Instruction> code, const int* targets, const float* position,
              float* registers, int count, bool with_slopes) {
  constexpr int kFirst = static_cast<int>(Op::kNegate);
  static constexpr auto kSteps = step_table(
      std::make_integer_sequence<int, static_cast<int>(Op::kBlendWeight) + 1 - kFirst>());
  const std::size_t stride = kRow * (with_slopes ? kRowsWithSlopes : 1);
  for (const Instruction& instruction : code) {
    const std::int32_t* from = instruction.operands;
    const Step step{
        {registers + from[0] * stride, registers + from[1] * stride, registers + from[2] * stride},
        registers + *targets++ * stride,
        static_cast<std::size_t>(count),
        with_slopes};
    if (operand_count(instruction.op) == 0) {
      load(instruction, position, step);
    } else {
      kSteps[static_cast<int>(instruction.op) - kFirst](step);
    }
  }
}

}  // namespace sinew::implicit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::implicit {

HWY_EXPORT(run_code);

void run_kernel(std::span<const Instruction> code, const int* targets, const float* position,
                float* registers, int count, bool with_slopes) {
  HWY_DYNAMIC_DISPATCH(run_code)(code, targets, position, registers, count, with_slopes);
}

}  // namespace sinew::implicit
#endif
