#include <algorithm>

#include "core/wig/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/wig/shell/mean_value_kernel.cpp"
#include <hwy/foreach_target.h>
// The rest are included once for each target, so they must come after it.
#include <hwy/aligned_allocator.h>
#include <hwy/contrib/math/math-inl.h>

#include "core/base/vector_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Doubles = hn::Vec<Tag>;
using Vector = sinew::HWY_NAMESPACE::VectorLanes<Tag>;
constexpr int kLanes = hn::MaxLanes(Tag());
/// Bounds squared lengths from below, so that none is divided by while zero.
constexpr double kLeastSquaredLength = 1e-100;
/// A triangle is seen edge-on if the unit vectors to its corners have a smaller determinant.
constexpr double kEdgeOnDeterminant = 1e-11;

// An angle over its sine, as a series in the squared sine of its half. Up to kSmallAngle in that,
// these terms reach double precision.
constexpr double kSmallAngle = 1.0 / 24;
constexpr auto kArcSeries = [] {
  std::array<double, 11> terms{1};
  for (int n = 1; n < std::ssize(terms); ++n) terms[n] = terms[n - 1] * 2 * n / (2 * n + 1);
  return terms;
}();

/// The cage as one point in each lane sees it.
class View {
 public:
  explicit View(const Cage& cage)
      : cage_(cage),
        vertices_(hwy::AllocateAligned<double>(kFields * kLanes * cage.vertices.size())),
        arcs_(hwy::AllocateAligned<double>(kLanes * cage.edges.size())) {}

  /// Projects the cage onto the unit sphere about the points.
  void look_from(const Vector& points) {
    const Tag d;
    const Doubles tiny = hn::Set(d, kLeastSquaredLength);
    for (std::size_t v = 0; v < cage_.vertices.size(); ++v) {
      const auto& [x, y, z] = cage_.vertices[v];
      const Vector offset = Vector{hn::Set(d, x), hn::Set(d, y), hn::Set(d, z)} - points;
      const Doubles inverse_distance = hn::Set(d, 1) / hn::Sqrt(hn::Max(dot(offset, offset), tiny));
      hn::Store(offset.x * inverse_distance, d, field(v, 0));
      hn::Store(offset.y * inverse_distance, d, field(v, 1));
      hn::Store(offset.z * inverse_distance, d, field(v, 2));
      hn::Store(inverse_distance, d, field(v, kInverseDistance));
      hn::Store(hn::Zero(d), d, field(v, kSum));
    }
    for (std::size_t e = 0; e < cage_.edges.size(); ++e) {
      const Vector a = direction(cage_.edges[e][0]);
      const Vector b = direction(cage_.edges[e][1]);
      const Doubles apart = hn::Max(dot(a - b, a - b), tiny);
      const Doubles haversine = apart * hn::Set(d, 0.25);
      if (hn::AllTrue(d, haversine < hn::Set(d, kSmallAngle))) {
        Doubles arc = hn::Zero(d);
#pragma GCC unroll 11
        for (std::size_t n = kArcSeries.size(); n-- > 0;)
          arc = hn::MulAdd(arc, haversine, hn::Set(d, kArcSeries[n] / 2));
        hn::Store(arc, d, &arcs_[e * kLanes]);
        continue;
      }
      const Doubles together = hn::Max(dot(a + b, a + b), tiny);
      const Doubles half_cosecant = hn::Set(d, 1) / hn::Sqrt(apart * together);
      // Half the edge's angle over its sine.
      hn::Store(hn::Set(d, 2) * hn::Atan(d, apart * half_cosecant) * half_cosecant, d,
                &arcs_[e * kLanes]);
    }
  }

  void sum_triangles() {
    const Tag d;
    for (std::size_t t = 0; t < cage_.triangles.size(); ++t) {
      const auto& corners = cage_.triangles[t];
      const std::array<Vector, 3> u = {direction(corners[0]), direction(corners[1]),
                                       direction(corners[2])};
      const std::array<Vector, 3> sides = {cross(u[1], u[2]), cross(u[2], u[0]), cross(u[0], u[1])};
      const auto arc = [&](int k) HWY_ATTR {
        return hn::Load(d, &arcs_[std::size_t{1} * cage_.opposite_edges[t][k] * kLanes]);
      };
      const Vector mean = sides[0] * arc(0) + sides[1] * arc(1) + sides[2] * arc(2);
      const Doubles volume = dot(u[0], sides[0]);
      // A triangle seen edge-on adds nothing.
      const Doubles scale = hn::IfThenElseZero(hn::Abs(volume) > hn::Set(d, kEdgeOnDeterminant),
                                               hn::Set(d, 1) / volume);
#pragma GCC unroll 3
      for (int k = 0; k < 3; ++k) {
        double* sum = field(corners[k], kSum);
        hn::Store(hn::MulAdd(dot(mean, sides[k]), scale, hn::Load(d, sum)), d, sum);
      }
    }
  }

  void write(int lanes, std::ptrdiff_t stride, float* rows) {
    const Tag d;
    Doubles total = hn::Zero(d);
    for (std::size_t v = 0; v < cage_.vertices.size(); ++v) {
      total =
          hn::MulAdd(hn::Load(d, field(v, kSum)), hn::Load(d, field(v, kInverseDistance)), total);
    }
    const Doubles scale = hn::Set(d, 1) / total;
    for (std::size_t v = 0; v < cage_.vertices.size(); ++v) {
      double* weight = field(v, kSum);
      hn::Store(hn::Load(d, weight) * hn::Load(d, field(v, kInverseDistance)) * scale, d, weight);
      for (int lane = 0; lane < lanes; ++lane)
        rows[lane * stride + v] = static_cast<float>(weight[lane]);
    }
  }

 private:
  static constexpr std::size_t kInverseDistance = 3;
  static constexpr std::size_t kSum = 4;
  static constexpr std::size_t kFields = 5;

  double* field(std::size_t vertex, std::size_t k) {
    return &vertices_[(kFields * vertex + k) * kLanes];
  }
  Vector direction(int vertex) {
    const Tag d;
    return {hn::Load(d, field(vertex, 0)), hn::Load(d, field(vertex, 1)),
            hn::Load(d, field(vertex, 2))};
  }

  const Cage& cage_;
  hwy::AlignedFreeUniquePtr<double[]> vertices_;
  hwy::AlignedFreeUniquePtr<double[]> arcs_;
};

void mean_value_rows(const Cage& cage, const double* points, int count, std::ptrdiff_t stride,
                     float* weights) {
  const Tag d;
  View view(cage);
  for (int first = 0; first < count; first += kLanes) {
    HWY_ALIGN std::array<std::array<double, kLanes>, 3> xyz;
    for (int k = 0; k < 3 * kLanes; ++k) {
      xyz[k % 3][k / 3] = points[3 * std::min(first + k / 3, count - 1) + k % 3];
    }
    view.look_from(
        {hn::Load(d, xyz[0].data()), hn::Load(d, xyz[1].data()), hn::Load(d, xyz[2].data())});
    view.sum_triangles();
    view.write(std::min(kLanes, count - first), stride, weights + first * stride);
  }
}

}  // namespace sinew::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::kernels {

HWY_EXPORT(mean_value_rows);

void mean_value_weights(const Cage& cage, const double* points, int count, std::ptrdiff_t stride,
                        float* weights) {
  HWY_DYNAMIC_DISPATCH(mean_value_rows)(cage, points, count, stride, weights);
}

}  // namespace sinew::kernels
#endif
