#include "core/implicit/glsl/built_ins.h"

#include <cmath>
#include <numbers>

#include "core/base/scalar.h"
#include "core/implicit/glsl/bits.h"
#include "core/implicit/glsl/matrices.h"

namespace sinew::implicit::glsl {
namespace {

constexpr float kMaxUnrolledExponent = 16;

std::optional<Op> built_in_op(GLSLstd450 function) {
  switch (function) {
    // clang-format off
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return Op::kRound;
    case GLSLstd450FAbs: return Op::kAbs;
    case GLSLstd450Floor: return Op::kFloor;
    case GLSLstd450Sin: return Op::kSin;
    case GLSLstd450Cos: return Op::kCos;
    case GLSLstd450Asin: return Op::kAsin;
    case GLSLstd450Acos: return Op::kAcos;
    case GLSLstd450Atan2: return Op::kAtan2;
    case GLSLstd450Tanh: return Op::kTanh;
    case GLSLstd450Exp: return Op::kExp;
    case GLSLstd450Log: return Op::kLog;
    case GLSLstd450Sqrt: return Op::kSqrt;
    case GLSLstd450FMin: return Op::kMin;
    case GLSLstd450FMax: return Op::kMax;
    case GLSLstd450FMix: return Op::kMix;
    default: return std::nullopt;
      // clang-format on
  }
}

Id ceiling(Algebra& m, Id x) {
  return m.apply(Op::kNegate, m.apply(Op::kFloor, m.apply(Op::kNegate, x)));
}

Id whole_power(Algebra& m, Id base, int exponent) {
  if (exponent < 0) return m.divide(m.number(1), whole_power(m, base, -exponent));
  if (exponent < 2) return exponent == 0 ? m.number(1) : base;
  const Id even = m.apply(Op::kSquare, whole_power(m, base, exponent / 2));
  return exponent % 2 == 0 ? even : m.multiply(even, base);
}

Id power(Algebra& m, Id base, Id exponent) {
  const std::optional<float> known = m.graph().known_float(exponent);
  if (known && m.graph().term(exponent).rate == 0) {
    if (*known == 0.5f) return m.apply(Op::kSqrt, base);
    if (*known == std::floor(*known) && std::abs(*known) <= kMaxUnrolledExponent) {
      return whole_power(m, base, static_cast<int>(*known));
    }
  }
  return m.apply(Op::kPow, base, exponent);
}

Id hyperbolic_cosine(Algebra& m, Id x) {
  const Id rising = m.apply(Op::kExp, x);
  const Id sum = m.add(rising, m.apply(Op::kExp, m.apply(Op::kNegate, x)));
  return m.multiply(sum, m.number(0.5));
}

// Each sign has its own form, in which nothing cancels.
Id inverse_hyperbolic_sine(Algebra& m, Id x) {
  const Id zero = m.number(0), root = m.apply(Op::kLength, x, m.number(1), zero);
  const Id below = m.apply(Op::kNegate, m.apply(Op::kLog, m.subtract(root, x)));
  return m.choose(m.less(x, zero), below, m.apply(Op::kLog, m.add(root, x)));
}

std::optional<Id> float_function(Algebra& m, GLSLstd450 function, Id a, Id b, Id c) {
  if (const std::optional<Op> same = built_in_op(function)) return m.apply(*same, a, b, c);
  const Id zero = m.truth(false), one = m.truth(true);
  switch (function) {
    // clang-format off
    case GLSLstd450Trunc: return truncated(m, a);
    case GLSLstd450Ceil: return ceiling(m, a);
    case GLSLstd450Fract: return m.apply(Op::kMod, a, one);
    case GLSLstd450FSign: return m.subtract(m.less(zero, a), m.less(a, zero));
    case GLSLstd450FClamp: return m.apply(Op::kMin, m.apply(Op::kMax, a, b), c);
    case GLSLstd450Step: return m.apply(Op::kLessEqual, a, b);
    case GLSLstd450Fma: return m.add(m.multiply(a, b), c);
    case GLSLstd450Radians: return m.multiply(a, m.number(kDegree));
    case GLSLstd450Degrees: return m.multiply(a, m.number(180 / std::numbers::pi));
    case GLSLstd450Tan: return m.divide(m.apply(Op::kSin, a), m.apply(Op::kCos, a));
    case GLSLstd450Atan: return m.apply(Op::kAtan2, a, one);
    case GLSLstd450Sinh: return m.multiply(m.apply(Op::kTanh, a), hyperbolic_cosine(m, a));
    case GLSLstd450Cosh: return hyperbolic_cosine(m, a);
    case GLSLstd450Asinh: return inverse_hyperbolic_sine(m, a);
    case GLSLstd450Pow: return power(m, a, b);
    case GLSLstd450Exp2: return power(m, m.number(2), a);
    case GLSLstd450Log2: return m.divide(m.apply(Op::kLog, a), m.number(std::numbers::ln2));
    case GLSLstd450InverseSqrt: return m.divide(one, m.apply(Op::kSqrt, a));
    // clang-format on
    case GLSLstd450SmoothStep:
      return m.apply(Op::kEase, m.divide(m.subtract(c, a), m.subtract(b, a)));
    case GLSLstd450Acosh:
      return m.apply(Op::kLog, m.add(a, m.apply(Op::kSqrt, m.subtract(m.multiply(a, a), one))));
    case GLSLstd450Atanh:
      return m.multiply(m.apply(Op::kLog, m.divide(m.add(one, a), m.subtract(one, a))),
                        m.number(0.5));
    default:
      return std::nullopt;
  }
}

std::optional<Id> integer_function(Algebra& m, GLSLstd450 function, Id a, Id b, Id c) {
  const bool is_unsigned =
      function == GLSLstd450UMin || function == GLSLstd450UMax || function == GLSLstd450UClamp;
  const auto less = [&](Id x, Id y) { return is_unsigned ? m.uint_less(x, y) : m.int_less(x, y); };
  const auto lesser = [&](Id x, Id y) { return m.choose(less(x, y), x, y); };
  const auto greater = [&](Id x, Id y) { return m.choose(less(x, y), y, x); };
  switch (function) {
    // clang-format off
    case GLSLstd450SAbs: return greater(a, m.int_subtract(m.integer(0), a));
    case GLSLstd450SSign: return lesser(greater(a, m.integer(~0U)), m.integer(1));
    case GLSLstd450SMin:
    case GLSLstd450UMin: return lesser(a, b);
    case GLSLstd450SMax:
    case GLSLstd450UMax: return greater(a, b);
    case GLSLstd450SClamp:
    case GLSLstd450UClamp: return lesser(greater(a, b), c);
    default: return std::nullopt;
      // clang-format on
  }
}

Id length(Algebra& m, const Value& v) {
  if (v.size() == 1) return m.apply(Op::kAbs, v[0]);
  const Id zero = m.number(0);
  const Id of_three = m.apply(Op::kLength, v[0], v[1], v.size() > 2 ? v[2] : zero);
  return v.size() > 3 ? m.apply(Op::kLength, of_three, v[3], zero) : of_three;
}

Value cross(Algebra& m, const Value& a, const Value& b) {
  Value result(3);
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3, k = (i + 2) % 3;
    result[i] = m.subtract(m.multiply(a[j], b[k]), m.multiply(a[k], b[j]));
  }
  return result;
}

std::optional<Value> refract(Algebra& m, const Arguments& arguments) {
  const Id zero = m.number(0), one = m.number(1), ratio = arguments[2][0];
  const Id cosine = dot(m, arguments[1], arguments[0]);
  const Id sine_squared = m.subtract(one, m.multiply(cosine, cosine));
  const Id radicand = m.subtract(one, m.multiply(m.multiply(ratio, ratio), sine_squared));
  const Id bend = m.add(m.multiply(ratio, cosine), m.apply(Op::kSqrt, radicand));
  return arguments.each([&](Id ray, Id normal, Id, Id) {
    const Id bent = m.subtract(m.multiply(ratio, ray), m.multiply(bend, normal));
    return m.choose(m.less(radicand, zero), zero, bent);
  });
}

std::optional<Value> geometric_function(Algebra& m, GLSLstd450 function,
                                        const Arguments& arguments) {
  const Value& first = arguments[0];
  switch (function) {
    case GLSLstd450Length:
      return Value{length(m, first)};
    case GLSLstd450Distance: {
      Value offset = first;
      for (std::size_t i = 0; i < first.size(); ++i) {
        offset[i] = m.subtract(first[i], arguments[1][i]);
      }
      return Value{length(m, offset)};
    }
    case GLSLstd450Normalize: {
      const Id size = length(m, first);
      return arguments.each([&](Id x, Id, Id, Id) { return m.divide(x, size); });
    }
    case GLSLstd450Cross:
      return cross(m, first, arguments[1]);
    case GLSLstd450FaceForward: {
      const Id faces = m.less(dot(m, arguments[2], arguments[1]), m.number(0));
      return arguments.each(
          [&](Id x, Id, Id, Id) { return m.choose(faces, x, m.apply(Op::kNegate, x)); });
    }
    case GLSLstd450Reflect: {
      const Id twice = m.multiply(m.number(2), dot(m, arguments[1], first));
      return arguments.each(
          [&](Id ray, Id normal, Id, Id) { return m.subtract(ray, m.multiply(twice, normal)); });
    }
    case GLSLstd450Refract:
      return refract(m, arguments);
    case GLSLstd450Determinant:
      return Value{determinant(m, first)};
    case GLSLstd450MatrixInverse:
      return inverse(m, first);
    default:
      return std::nullopt;
  }
}

}  // namespace

Id truncated(Algebra& algebra, Id x) {
  const Id is_negative = algebra.less(x, algebra.number(0));
  return algebra.choose(is_negative, ceiling(algebra, x), algebra.apply(Op::kFloor, x));
}

std::optional<Value> call_built_in(Algebra& algebra, GLSLstd450 function,
                                   const Arguments& arguments) {
  std::optional<Value> result = arguments.each([&](Id a, Id b, Id c, Id) {
    const std::optional<Id> id = float_function(algebra, function, a, b, c);
    return id ? id : integer_function(algebra, function, a, b, c);
  });
  if (!result) result = geometric_function(algebra, function, arguments);
  return result ? result : call_bit_function(algebra, function, arguments);
}

}  // namespace sinew::implicit::glsl
