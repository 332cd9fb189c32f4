#include "core/creature/skin/membrane_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/creature/skin/membrane_kernel.cpp"
#include <hwy/foreach_target.h>

#include "core/base/vector_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::membrane::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int kWidth = Patches::kWidth;
using Tag = hn::CappedTag<double, kWidth>;
using Doubles = hn::Vec<Tag>;
using Vector = sinew::HWY_NAMESPACE::VectorLanes<Tag>;
using StoredVectors = std::array<Patches::Lanes<double>, 3>;

HWY_INLINE Vector gather(const double* vertices, const std::int32_t* corners) {
  const Tag d;
  const auto index =
      hn::PromoteTo(hn::RebindToSigned<Tag>(), hn::LoadU(hn::Rebind<std::int32_t, Tag>(), corners));
  const auto first = index + index + index;
  return {hn::GatherIndex(d, vertices, first), hn::GatherIndex(d, vertices + 1, first),
          hn::GatherIndex(d, vertices + 2, first)};
}

HWY_INLINE void store(const Vector& vector, std::size_t lane, StoredVectors& stored) {
  hn::Store(vector.x, Tag(), &stored[0][lane]);
  hn::Store(vector.y, Tag(), &stored[1][lane]);
  hn::Store(vector.z, Tag(), &stored[2][lane]);
}

/// The share by which a principal direction of that length wants to grow.
HWY_INLINE Doubles wanted_growth(Doubles length, Doubles scale, Doubles compress) {
  // A crushed triangle has no direction to grow in, so its force fades.
  constexpr double kCrushed = 0.3;
  const Doubles one = hn::Set(Tag(), 1);
  return hn::IfThenElse(length < scale, compress, one) *
         (scale / hn::Max(length, hn::Set(Tag(), kCrushed) * scale) - one);
}

/// On the second and third corners. That on the first balances them.
HWY_INLINE std::array<Vector, 2> corner_forces(const Patches& patches, std::size_t lane,
                                               const double* vertices, Doubles scale) {
  const Tag d;
  const Doubles half = hn::Set(d, 0.5);
  const Doubles along = hn::Load(d, &patches.along[lane]);
  const Doubles skew = hn::Load(d, &patches.skew[lane]);
  const Doubles across = hn::Load(d, &patches.across[lane]);
  const Doubles compress = hn::Load(d, &patches.compress[lane]);
  const Doubles half_stiffness = half * hn::Load(d, &patches.stiffness[lane]);
  const Vector apex = gather(vertices, &patches.corners[0][lane]);
  const Vector first = gather(vertices, &patches.corners[1][lane]) - apex;
  const Vector u = first * along;
  const Vector v = first * skew + (gather(vertices, &patches.corners[2][lane]) - apex) * across;
  // A function of the 2 x 2 metric is linear in it, so no singular vectors are needed.
  const Doubles mean = half * (dot(u, u) + dot(v, v));
  const Doubles half_difference = half * (dot(u, u) - dot(v, v));
  const Doubles shear = dot(u, v);
  const Doubles radius = hn::Sqrt(hn::MulAdd(half_difference, half_difference, shear * shear));
  const Doubles major = wanted_growth(hn::Sqrt(mean + radius), scale, compress);
  const Doubles minor =
      wanted_growth(hn::Sqrt(hn::Max(mean - radius, hn::Zero(d))), scale, compress);
  const Doubles even = half_stiffness * (major + minor);
  const Doubles slope =
      hn::IfThenElseZero(radius > hn::Zero(d), half_stiffness * (major - minor) / radius);
  const Vector stress_u = u * (even + slope * half_difference) + v * (slope * shear);
  const Vector stress_v = v * (even - slope * half_difference) + u * (slope * shear);
  return {stress_u * along + stress_v * skew, stress_v * across};
}

void force_batches(std::span<const Patches> all, const double* vertices, double scale,
                   double* forces) {
  const Tag d;
  alignas(64) std::array<StoredVectors, 2> stored;
  for (const Patches& patches : all) {
    for (std::size_t lane = 0; lane < kWidth; lane += hn::Lanes(d)) {
      const auto [second, third] = corner_forces(patches, lane, vertices, hn::Set(d, scale));
      store(second, lane, stored[0]);
      store(third, lane, stored[1]);
    }
    for (int lane = 0; lane < patches.count; ++lane) {
      double* first = forces + 3L * patches.slots[0][lane];
      double* second = forces + 3L * patches.slots[1][lane];
      double* third = forces + 3L * patches.slots[2][lane];
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        first[axis] -= stored[0][axis][lane] + stored[1][axis][lane];
        second[axis] += stored[0][axis][lane];
        third[axis] += stored[1][axis][lane];
      }
    }
  }
}

}  // namespace sinew::membrane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::membrane {

HWY_EXPORT(force_batches);

void add_forces(std::span<const Patches> patches, const double* vertices, double scale,
                double* forces) {
  HWY_DYNAMIC_DISPATCH(force_batches)(patches, vertices, scale, forces);
}

}  // namespace sinew::membrane
#endif
