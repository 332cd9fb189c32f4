#include "core/implicit/expression/interval.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace sinew::implicit {
namespace {

using std::numbers::pi;

constexpr Interval kAnything{-HUGE_VAL, HUGE_VAL, true};
constexpr Interval kAnyInteger{-0x1p31, 0x1p31 - 1};
constexpr Interval kZeroToOne{0, 1};
constexpr double kFewRoundings = 1e-6;

double magnitude(const Interval& a) { return std::max(-a.low, a.high); }

Interval absolute(const Interval& a) {
  return {std::max(std::max(a.low, -a.high), 0.0), magnitude(a)};
}

/// Rounding keeps order, so a single operation needs no slack: its ends round as its lanes do.
Interval rounded(double low, double high) {
  if (std::isnan(low) || std::isnan(high)) return kAnything;
  return {static_cast<float>(low), static_cast<float>(high)};
}

Interval widened(const Interval& a, double slack) {
  return std::isfinite(slack) ? Interval{a.low - slack, a.high + slack, a.may_be_nan}
                              : Interval{-HUGE_VAL, HUGE_VAL, a.may_be_nan};
}

/// Keeps each end's sign, so that what cannot be negative still cannot.
Interval loosened(const Interval& a, double share = kFewRoundings) {
  Interval result = rounded(a.low * (a.low < 0 ? 1 + share : 1 - share),
                            a.high * (a.high < 0 ? 1 - share : 1 + share));
  result.may_be_nan |= a.may_be_nan;
  return result;
}

/// For a function that is monotonic in each operand.
template <class Function>
Interval over_corners(const Interval& a, const Interval& b, const Function& f) {
  const double p = f(a.low, b.low);
  const double q = f(a.low, b.high);
  const double r = f(a.high, b.low);
  const double s = f(a.high, b.high);
  if (std::isunordered(p, q) || std::isunordered(r, s)) return kAnything;
  return {std::min(std::min(p, q), std::min(r, s)), std::max(std::max(p, q), std::max(r, s))};
}

Interval rounded(const Interval& a) { return a.may_be_nan ? a : rounded(a.low, a.high); }

Interval product(const Interval& a, const Interval& b) {
  if ((a.holds(0) && std::isinf(magnitude(b))) || (b.holds(0) && std::isinf(magnitude(a))))
    return kAnything;
  return rounded(over_corners(a, b, std::multiplies{}));
}

Interval quotient(const Interval& a, const Interval& b) {
  if (b.holds(0)) return {-HUGE_VAL, HUGE_VAL, a.holds(0) || std::isinf(magnitude(a))};
  return rounded(over_corners(a, b, std::divides{}));
}

Interval sum(const Interval& a, const Interval& b) {
  if (std::isnan(a.low + b.high) || std::isnan(a.high + b.low)) return kAnything;
  return rounded(a.low + b.low, a.high + b.high);
}

Interval modulo(const Interval& a, const Interval& b) {
  const Interval turns = quotient(a, b);
  if (!std::isfinite(magnitude(turns) + magnitude(b))) return kAnything;
  const double whole = std::floor(turns.low);
  const Interval result = whole == std::floor(turns.high)
                              ? sum(a, product(b, {-whole, -whole}))
                              : Interval{std::min(b.low, 0.0), std::max(b.high, 0.0)};
  const bool is_exact = b.is_point() && b.low == 1;
  return widened(result, is_exact ? 0 : kFewRoundings * (magnitude(a) + magnitude(b)));
}

Interval sine(double low, double high) {
  if (!std::isfinite(low + high)) return {-1, 1, true};
  const auto passes = [&](double phase) {
    return high - low > 2 * pi ||
           std::floor((low - phase) / (2 * pi)) != std::floor((high - phase) / (2 * pi));
  };
  const auto [least, most] = std::minmax({std::sin(low), std::sin(high)});
  return widened({passes(-pi / 2) ? -1 : least, passes(pi / 2) ? 1 : most},
                 kFewRoundings + 1e-9 * std::max(-low, high));
}

Interval arc_sine(const Interval& a) {
  return {std::asin(std::clamp(a.low, -1.0, 1.0)), std::asin(std::clamp(a.high, -1.0, 1.0)),
          magnitude(a) > kLargestArcInput};
}

Interval power(const Interval& a, const Interval& b) {
  const Interval size = loosened(
      over_corners(absolute(a), b, [](double x, double y) { return std::pow(x, y); }), 1e-4);
  if (a.low >= 0) return size;
  return {-size.high, size.high, !b.is_point() || b.low != std::floor(b.low) || size.may_be_nan};
}

double ease(double x) {
  const double t = std::clamp(x, 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

double smooth_min(double a, double b, double k) {
  const double overlap = std::abs(a - b) < k ? 1 - std::abs(a - b) / k : 0;
  return std::min(a, b) - (overlap > 0 ? k * overlap * overlap * overlap / 6 : 0);
}

/// Where one side is NaN, the result is the other.
Interval lower(const Interval& a, const Interval& b) {
  double high = std::min(a.high, b.high);
  if (a.may_be_nan) high = std::max(high, b.high);
  if (b.may_be_nan) high = std::max(high, a.high);
  return {std::min(a.low, b.low), high, a.may_be_nan && b.may_be_nan};
}

Interval negated(const Interval& a) { return {-a.high, -a.low, a.may_be_nan}; }

Interval truth(bool is_always, bool is_ever) {
  return {is_always ? 1.0 : 0.0, is_ever ? 1.0 : 0.0};
}

Interval unless_wrapped(const Interval& a) {
  return kAnyInteger.holds(a.low) && kAnyInteger.holds(a.high) && !a.may_be_nan ? a : kAnyInteger;
}

Interval integer_interval(Op op, const Interval& a, const Interval& b) {
  const auto whole_quotient = [](double x, double y) { return std::trunc(x / y); };
  switch (op) {
    case Op::kFloatToInt:
    case Op::kFloatToUint:
      return unless_wrapped({std::trunc(a.low), std::trunc(a.high), a.may_be_nan});
    case Op::kIntToFloat:
      return rounded(a);
    case Op::kUintToFloat:
      return a.low >= 0 ? rounded(a) : Interval{0, 0x1p32};
    case Op::kBitsToFloat:
      return kAnything;
    case Op::kIntAdd:
      return unless_wrapped({a.low + b.low, a.high + b.high});
    case Op::kIntSubtract:
      return unless_wrapped({a.low - b.high, a.high - b.low});
    case Op::kIntMultiply:
      return unless_wrapped(over_corners(a, b, std::multiplies{}));
    case Op::kIntDivide:
    case Op::kUintDivide:
      if (b.low < 1 || (op == Op::kUintDivide && a.low < 0)) break;
      return over_corners(a, b, whole_quotient);
    case Op::kBitAnd:
      if (a.low < 0 && b.low < 0) break;
      return {0, std::min(a.low < 0 ? HUGE_VAL : a.high, b.low < 0 ? HUGE_VAL : b.high)};
    case Op::kShiftRight:
      if (b.low < 1 || b.high > 31) break;
      return {0, std::floor((a.low < 0 ? 0x1p32 - 1 : a.high) / std::exp2(b.low))};
    default:
      break;
  }
  return kAnyInteger;
}

/// For steps whose result is NaN if an operand is. The caller sees to that.
Interval plain_interval(Op op, const Interval& a, const Interval& b, const Interval& c) {
  const Interval size = absolute(a);
  switch (op) {
    case Op::kNegate:
      return negated(a);
    case Op::kAbs:
      return size;
    case Op::kSquare:
      return rounded(size.low * size.low, size.high * size.high);
    case Op::kSqrt:
      return loosened(
          {std::sqrt(std::max(a.low, 0.0)), std::sqrt(std::max(a.high, 0.0)), a.low < 0});
    case Op::kFloor:
      return {std::floor(a.low), std::floor(a.high)};
    case Op::kRound:
      return {std::nearbyint(a.low), std::nearbyint(a.high)};
    case Op::kSin:
      return sine(a.low, a.high);
    case Op::kCos:
      return sine(a.low + pi / 2, a.high + pi / 2);
    case Op::kAsin:
      return widened(arc_sine(a), kFewRoundings);
    case Op::kAcos: {
      const Interval angle = arc_sine(a);
      return widened({pi / 2 - angle.high, pi / 2 - angle.low, angle.may_be_nan}, kFewRoundings);
    }
    case Op::kTanh:
      return widened({std::tanh(a.low), std::tanh(a.high)}, kFewRoundings);
    case Op::kExp:
      return loosened({a.low < -87 ? 0 : std::exp(std::min(a.low, 88.0)),
                       a.high > 88 ? HUGE_VAL : std::exp(std::max(a.high, -87.0))});
    case Op::kLog:
      return loosened({a.low < 1e-37 ? -HUGE_VAL : std::log(a.low),
                       std::log(std::max(a.high, 1e-37)), a.low < 0});
    case Op::kAdd:
      return sum(a, b);
    case Op::kSubtract:
      return sum(a, negated(b));
    case Op::kMultiply:
      return product(a, b);
    case Op::kDivide:
      return quotient(a, b);
    case Op::kMod:
      return modulo(a, b);
    case Op::kAtan2:
      if (std::isinf(magnitude(a)) && std::isinf(magnitude(b))) return kAnything;
      if (a.holds(0) && b.low <= 0) return widened({-pi, pi}, kFewRoundings);
      return widened(over_corners(a, b, [](double y, double x) { return std::atan2(y + 0.0, x); }),
                     kFewRoundings);
    case Op::kMix: {
      const double scale = (magnitude(a) + magnitude(b)) * (1 + magnitude(c));
      if (!(scale < 1e38)) return kAnything;
      Interval mixed{HUGE_VAL, -HUGE_VAL};
      for (const double t : {c.low, c.high}) {
        mixed.low =
            std::min(mixed.low, (1 - t) * (t < 1 ? a.low : a.high) + t * (t > 0 ? b.low : b.high));
        mixed.high =
            std::max(mixed.high, (1 - t) * (t < 1 ? a.high : a.low) + t * (t > 0 ? b.high : b.low));
      }
      return widened(mixed, kFewRoundings * scale);
    }
    case Op::kLength: {
      const Interval y = absolute(b);
      const Interval z = absolute(c);
      // The lanes square in floats, which overflow and vanish early.
      const Interval squared = rounded(size.low * size.low + y.low * y.low + z.low * z.low,
                                       size.high * size.high + y.high * y.high + z.high * z.high);
      return loosened({std::sqrt(squared.low), std::sqrt(squared.high)});
    }
    default:
      return kAnything;
  }
}

}  // namespace

Interval interval_of(const Instruction& known) {
  const double value = known.op == Op::kInteger ? 1.0 * std::bit_cast<std::int32_t>(known.bits)
                                                : std::bit_cast<float>(known.bits);
  return std::isnan(value) ? kAnything : Interval{value, value};
}

[[gnu::flatten]] Interval ball_interval(const Instruction& ball,
                                        const std::array<Interval, 3>& box) {
  double nearest = 0;
  double farthest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval gap =
        absolute({box[axis].low - ball.vector[axis], box[axis].high - ball.vector[axis]});
    nearest += gap.low * gap.low;
    farthest += gap.high * gap.high;
  }
  const double radius = std::bit_cast<float>(ball.bits);
  // The lanes square in floats, which vanish early.
  return rounded((nearest < 1e-30 ? 0 : std::sqrt(nearest)) * (1 - kFewRoundings) - radius,
                 std::sqrt(farthest) * (1 + kFewRoundings) - radius);
}

[[gnu::flatten]] Interval linear_interval(const Instruction& step,
                                          const std::array<Interval, 3>& box) {
  double middle = std::bit_cast<float>(step.bits);
  double spread = 0;
  double scale = std::abs(middle) + 1e-30;  // The lanes' products vanish early.
  for (int axis = 0; axis < 3; ++axis) {
    const double factor = step.vector[axis];
    middle += factor * (box[axis].high + box[axis].low) / 2;
    spread += std::abs(factor) * (box[axis].high - box[axis].low) / 2;
    scale += std::abs(factor) * magnitude(box[axis]);
  }
  spread += kFewRoundings * scale;
  return scale < 1e38 ? Interval{middle - spread, middle + spread} : kAnything;
}

[[gnu::flatten]] Interval interval_of(Op op, const Interval& a, const Interval& b,
                                      const Interval& c) {
  const bool has_nan = a.may_be_nan || b.may_be_nan || c.may_be_nan;
  switch (op) {
    case Op::kEase:
      if (!has_nan && (a.high <= 0 || a.low >= 1)) return {ease(a.low), ease(a.low)};
      return loosened({has_nan ? 0 : ease(a.low), ease(a.high)});
    case Op::kMin:
      return lower(a, b);
    case Op::kMax:
      return negated(lower(negated(a), negated(b)));
    case Op::kPow:
      return has_nan ? kAnything : power(a, b);
    case Op::kLess:
    case Op::kIntLess:
      return truth(a.high < b.low && !has_nan, a.low < b.high);
    case Op::kLessEqual:
      return truth(a.high <= b.low && !has_nan, a.low <= b.high);
    case Op::kEqual:
    case Op::kIntEqual:
      return truth(a.is_point() && b.is_point() && a.low == b.low,
                   a.low <= b.high && b.low <= a.high);
    case Op::kSelect:
      return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
    case Op::kSmoothMin: {
      if (!std::isfinite(magnitude(c))) return kAnything;
      const Interval blend{smooth_min(a.low, b.low, c.high),
                           has_nan ? lower(a, b).high : smooth_min(a.high, b.high, c.low),
                           lower(a, b).may_be_nan || c.may_be_nan};
      return loosened(widened(blend, kFewRoundings * magnitude(c)));
    }
    case Op::kBlendWeight: {
      const double width = std::max(c.high, 0.0) * (1 + kFewRoundings);
      return has_nan ? kZeroToOne : truth(b.high + width < a.low, a.high + width >= b.low);
    }
    default:
      break;
  }
  if (takes_integers(op) || gives_integer(op)) return integer_interval(op, a, b);
  Interval result = plain_interval(op, a, b, c);
  result.may_be_nan |= has_nan;
  return result;
}

}  // namespace sinew::implicit
