#include <algorithm>
#include <array>

#include "core/solve/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solve/rotation_kernel.cpp"
#include <hwy/foreach_target.h>

#include "core/base/vector_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Doubles = hn::Vec<Tag>;
using Column = sinew::HWY_NAMESPACE::VectorLanes<Tag>;
using Matrix = std::array<Column, 3>;
constexpr int kLanes = hn::MaxLanes(Tag());

/// The rotation nearest B in closed form, after Markley's FOAM method. The one unknown, the signed
/// sum of B's singular values, is the largest root of a quartic. `is_clear` is false in lanes where
/// two of them nearly cancel, so that no one rotation is nearest.
HWY_INLINE Matrix nearest(const Matrix& b, hn::Mask<Tag>& is_clear) {
  const Tag d;
  const Matrix cofactors = {cross(b[1], b[2]), cross(b[2], b[0]), cross(b[0], b[1])};
  const Doubles determinant = dot(b[0], cofactors[0]);
  const Doubles norm = dot(b[0], b[0]) + dot(b[1], b[1]) + dot(b[2], b[2]);
  const Doubles cofactor_norm = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) +
                                dot(cofactors[2], cofactors[2]);
  const Doubles half = hn::Set(d, 0.5);
  const Doubles tiny = hn::Set(d, 1e-9) * norm * hn::Sqrt(norm) + hn::Set(d, 1e-300);

  // Newton's method falls steadily from this upper bound.
  Doubles sum = hn::Sqrt(norm + hn::Sqrt(hn::Set(d, 12) * cofactor_norm));
  Doubles kappa = half * (sum * sum - norm);
  Doubles zeta = kappa * sum - determinant;
  for (int step = 0; step < 24; ++step) {
    const Doubles excess = half * (kappa * kappa - cofactor_norm) - sum * determinant;
    const Doubles fall = excess / hn::Max(zeta, tiny);
    sum = sum - fall;
    kappa = half * (sum * sum - norm);
    zeta = kappa * sum - determinant;
    if (hn::AllTrue(d, fall <= hn::Set(d, 1e-7) * sum)) break;
  }

  is_clear = zeta > hn::Set(d, 1e3) * tiny;
  const Doubles scale = hn::Set(d, 1) / hn::Max(zeta, tiny);
  Matrix rotation;
  for (int k = 0; k < 3; ++k) {
    const Column cubed = b[0] * dot(b[0], b[k]) + b[1] * dot(b[1], b[k]) + b[2] * dot(b[2], b[k]);
    rotation[k] = (b[k] * (kappa + norm) + cofactors[k] * sum - cubed) * scale;
  }
  return rotation;
}

void rotation_batches(const double* matrices, int count, double* rotations) {
  const Tag d;
  const hn::RebindToSigned<Tag> index_tag;
  HWY_ALIGN std::array<std::int64_t, kLanes> offsets;
  HWY_ALIGN std::array<std::array<double, kLanes>, 10> lanes;
  for (int first = 0; first < count; first += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane)
      offsets[lane] = 12L * std::min(first + lane, count - 1);
    const auto indices = hn::Load(index_tag, offsets.data());
    Matrix matrix;
    for (std::ptrdiff_t k = 0; k < 3; ++k) {
      matrix[k] = {hn::GatherIndex(d, matrices + 4 * k, indices),
                   hn::GatherIndex(d, matrices + 4 * k + 1, indices),
                   hn::GatherIndex(d, matrices + 4 * k + 2, indices)};
    }
    hn::Mask<Tag> is_clear;
    const Matrix rotation = nearest(matrix, is_clear);
    for (std::size_t k = 0; k < 3; ++k) {
      hn::Store(rotation[k].x, d, lanes[3 * k].data());
      hn::Store(rotation[k].y, d, lanes[3 * k + 1].data());
      hn::Store(rotation[k].z, d, lanes[3 * k + 2].data());
    }
    hn::Store(hn::IfThenElseZero(is_clear, hn::Set(d, 1)), d, lanes[9].data());
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lanes[9][lane] == 0) continue;
#pragma GCC unroll 9
      for (int k = 0; k < 9; ++k) rotations[offsets[lane] + k + k / 3] = lanes[k][lane];
    }
  }
}

}  // namespace sinew::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::kernels {

HWY_EXPORT(rotation_batches);

void nearest_rotations(const double* matrices, int count, double* rotations) {
  HWY_DYNAMIC_DISPATCH(rotation_batches)(matrices, count, rotations);
}

}  // namespace sinew::kernels
#endif
