// Highway's functions, extended to every float as GLSL needs them. Highway includes a kernel once
// for each instruction set, hence the toggling guard.
#if defined(SINEW_MATH_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_MATH_LANES_INL_H
#undef SINEW_MATH_LANES_INL_H
#else
#define SINEW_MATH_LANES_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cmath>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace sinew::implicit::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kFloats;
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats all(float value) { return hn::Set(kFloats, value); }

/// For what is rare, and has no instruction.
template <class Function>
HWY_INLINE Floats lane_by_lane(Floats a, Floats b, const Function& function) {
  HWY_ALIGN float first[16];
  HWY_ALIGN float second[16];
  hn::Store(a, kFloats, first);
  hn::Store(b, kFloats, second);
  for (std::size_t k = 0; k < hn::Lanes(kFloats); ++k) first[k] = function(first[k], second[k]);
  return hn::Load(kFloats, first);
}

template <bool kIsSine>
HWY_NOINLINE Floats wave(Floats a) {
  // Highway's own holds only this far. Hashes go much further.
  const auto is_near = hn::Abs(a) < all(30000);
  const Floats near = hn::IfThenElseZero(is_near, a);
  const Floats result = kIsSine ? hn::Sin(kFloats, near) : hn::Cos(kFloats, near);
  if (hn::AllTrue(kFloats, is_near)) return result;
  return hn::IfThenElse(is_near, result, lane_by_lane(a, a, [](float x, float) {
                          return kIsSine ? std::sin(x) : std::cos(x);
                        }));
}

/// Rounding often leaves a cosine just past 1.
template <bool kIsSine>
HWY_NOINLINE Floats arc(Floats a) {
  const Floats unit = hn::Clamp(a, all(-1), all(1));
  return hn::IfThenElse(hn::Abs(a) <= all(kLargestArcInput),
                        kIsSine ? hn::Asin(kFloats, unit) : hn::Acos(kFloats, unit), all(NAN));
}

inline HWY_NOINLINE Floats exp(Floats a) {
  const Floats result = hn::Exp(kFloats, hn::Clamp(a, all(-200), all(89)));
  return hn::IfThenElse(a <= all(88.7F), result, a * all(INFINITY));
}

inline HWY_NOINLINE Floats log(Floats a) {
  const Floats result = hn::IfThenElse(a < all(INFINITY), hn::Log(kFloats, a), a);
  return hn::IfThenElse(a > all(0), result, hn::IfThenElse(a == all(0), all(-INFINITY), all(NAN)));
}

inline HWY_NOINLINE Floats tanh(Floats a) {
  return hn::IfThenElse(hn::IsNaN(a), a, hn::Tanh(kFloats, hn::Clamp(a, all(-20), all(20))));
}

inline HWY_NOINLINE Floats pow(Floats a, Floats b) {
  const Floats size = hn::IfThenElse(b == all(0), all(1), exp(b * log(hn::Abs(a))));
  const Floats half = b * all(0.5F);
  const Floats sign = hn::IfThenElse(hn::Floor(half) == half, all(1), all(-1));
  return hn::IfThenElse(a < all(0), hn::IfThenElse(hn::Floor(b) == b, sign * size, all(NAN)), size);
}

inline HWY_NOINLINE Floats atan2(Floats y, Floats x) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const auto is_steep = hn::Abs(y) > hn::Abs(x);
  const Floats large = hn::Abs(hn::IfThenElse(is_steep, y, x));
  const Floats small = hn::Abs(hn::IfThenElse(is_steep, x, y));
  Floats angle = hn::Atan(kFloats, hn::IfThenZeroElse(large == all(0), small / large));
  angle = hn::IfThenElse(is_steep, all(kPi / 2) - angle, angle);
  angle = hn::IfThenElse(x < all(0), all(kPi) - angle, angle);
  angle = hn::IfThenElse(y < all(0), hn::Neg(angle), angle);
  return hn::IfThenElse(hn::IsNaN(hn::Abs(x) + hn::Abs(y)), all(NAN), angle);
}

}  // namespace sinew::implicit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
