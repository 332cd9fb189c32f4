// One 3D vector per SIMD lane. Highway includes a kernel once for each instruction set, hence
// the toggling guard.
#if defined(SINEW_VECTOR_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_VECTOR_LANES_INL_H
#undef SINEW_VECTOR_LANES_INL_H
#else
#define SINEW_VECTOR_LANES_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
struct VectorLanes {
  hn::Vec<Tag> x, y, z;
};

template <class Tag>
HWY_INLINE VectorLanes<Tag> operator+(const VectorLanes<Tag>& a, const VectorLanes<Tag>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class Tag>
HWY_INLINE VectorLanes<Tag> operator-(const VectorLanes<Tag>& a, const VectorLanes<Tag>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class Tag>
HWY_INLINE VectorLanes<Tag> operator*(const VectorLanes<Tag>& a, hn::Vec<Tag> factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> dot(const VectorLanes<Tag>& a, const VectorLanes<Tag>& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

template <class Tag>
HWY_INLINE VectorLanes<Tag> cross(const VectorLanes<Tag>& a, const VectorLanes<Tag>& b) {
  return {hn::NegMulAdd(a.z, b.y, a.y * b.z), hn::NegMulAdd(a.x, b.z, a.z * b.x),
          hn::NegMulAdd(a.y, b.x, a.x * b.y)};
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
