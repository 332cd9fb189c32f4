#include <algorithm>

#include "core/wig/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/wig/lattice_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using NodeTag = hn::CappedTag<float, 4>;
using NodeLanes = hn::Vec<NodeTag>;
using WideTag = hn::CappedTag<float, kWeightAlignment>;
/// The points whose stencils are computed together.
constexpr int kBatch = 16;
/// Points are clamped this far below the node count, in cells, so that a stencil stays in the grid.
constexpr float kUpperGridInset = 1.501F;

void blend_rows(const float* weights, std::ptrdiff_t stride, const float* xyz, const int* targets,
                int count, float* nodes) {
  const WideTag d;
  for (int row = 0; row < count; ++row, weights += stride) {
    auto x = hn::Zero(d);
    auto y = x;
    auto z = x;
    for (std::ptrdiff_t v = 0; v < stride; v += hn::MaxLanes(d)) {
      const auto weight = hn::LoadU(d, weights + v);
      x = hn::MulAdd(weight, hn::LoadU(d, xyz + v), x);
      y = hn::MulAdd(weight, hn::LoadU(d, xyz + stride + v), y);
      z = hn::MulAdd(weight, hn::LoadU(d, xyz + 2 * stride + v), z);
    }
    float* node = nodes + 4L * targets[row];
    node[0] = hn::GetLane(hn::SumOfLanes(d, x));
    node[1] = hn::GetLane(hn::SumOfLanes(d, y));
    node[2] = hn::GetLane(hn::SumOfLanes(d, z));
  }
}

/// The first of the 27 nodes of each point of a batch, and its three weights along each axis.
struct Stencils {
  HWY_ALIGN std::array<std::array<std::array<float, kBatch>, 3>, 3> weights;
  HWY_ALIGN std::array<std::int32_t, kBatch> first_node;

  HWY_INLINE Stencils(const Grid& grid, const float* points, int count) {
    const WideTag d;
    const hn::RebindToSigned<WideTag> index_tag;
    std::array<float, 3L * kBatch> padded;
    if (count < kBatch) {
      std::fill(std::copy_n(points, 3 * count, padded.begin()), padded.end(), 0.0F);
      points = padded.data();
    }
    for (std::size_t lane = 0; lane < kBatch; lane += hn::Lanes(d)) {
      std::array<hn::Vec<WideTag>, 3> position;
      hn::LoadInterleaved3(d, points + 3 * lane, position[0], position[1], position[2]);
      const auto half = hn::Set(d, 0.5F);
      auto first = hn::Zero(index_tag);
#pragma GCC unroll 3
      for (int axis = 2; axis >= 0; --axis) {
        const auto free =
            (position[axis] - hn::Set(d, grid.origin[axis])) * hn::Set(d, grid.inverse_cell);
        const auto z = hn::Min(hn::Max(free, half),
                               hn::Set(d, static_cast<float>(grid.size[axis]) - kUpperGridInset));
        const auto cell = hn::ConvertTo(index_tag, z - half);
        const auto after = z - half - hn::ConvertTo(d, cell);
        const auto before = hn::Set(d, 1) - after;
        hn::Store(half * before * before, d, &weights[axis][0][lane]);
        hn::Store(hn::MulAdd(before, after, half), d, &weights[axis][1][lane]);
        hn::Store(half * after * after, d, &weights[axis][2][lane]);
        first = first * hn::Set(index_tag, grid.size[axis]) + cell;
      }
      hn::Store(first, index_tag, &first_node[lane]);
    }
  }

  [[nodiscard]] HWY_INLINE NodeLanes weight(int axis, int k, int point) const {
    return hn::Set(NodeTag(), weights[axis][k][point]);
  }
};

void interpolate_points(const Grid& grid, const float* nodes, const float* points, int count,
                        float* results) {
  const NodeTag d;
  const std::ptrdiff_t y_step = 4L * grid.size[0];
  const std::ptrdiff_t z_step = y_step * grid.size[1];
  for (std::ptrdiff_t first = 0; first < count; first += kBatch) {
    const int batch = std::min<int>(kBatch, static_cast<int>(count - first));
    const Stencils stencils(grid, points + 3 * first, batch);
    for (int p = 0; p < batch; ++p) {
      HWY_ALIGN std::array<float, 4> result;
      for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(d)) {
        const float* corner = nodes + 4L * stencils.first_node[p] + lane;
        const auto along = [&](int axis, NodeLanes a, NodeLanes b, NodeLanes c) HWY_ATTR {
          return hn::MulAdd(
              a, stencils.weight(axis, 0, p),
              hn::MulAdd(b, stencils.weight(axis, 1, p), c * stencils.weight(axis, 2, p)));
        };
        const auto row = [&](const float* at) HWY_ATTR {
          return along(0, hn::LoadU(d, at), hn::LoadU(d, at + 4), hn::LoadU(d, at + 8));
        };
        std::array<NodeLanes, 3> planes;
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) {
          const float* at = corner + k * z_step;
          planes[k] = along(1, row(at), row(at + y_step), row(at + 2 * y_step));
        }
        hn::Store(along(2, planes[0], planes[1], planes[2]), d, &result[lane]);
      }
      std::copy_n(result.begin(), 3, results + 3 * (first + p));
    }
  }
}

void spread_points(const Grid& grid, const float* values, const float* points, int count,
                   float* nodes) {
  const NodeTag d;
  for (std::ptrdiff_t first = 0; first < count; first += kBatch) {
    const int batch = std::min<int>(kBatch, static_cast<int>(count - first));
    const Stencils stencils(grid, points + 3 * first, batch);
    for (int p = 0; p < batch; ++p) {
      for (std::size_t lane = 0; lane < 4; lane += hn::Lanes(d)) {
        const NodeLanes value = hn::LoadU(d, values + 4 * (first + p) + lane);
#pragma GCC unroll 9
        for (int yz = 0; yz < 9; ++yz) {
          const NodeLanes share =
              value * stencils.weight(1, yz % 3, p) * stencils.weight(2, yz / 3, p);
          const int row = stencils.first_node[p] + (yz / 3 * grid.size[1] + yz % 3) * grid.size[0];
#pragma GCC unroll 3
          for (int x = 0; x < 3; ++x) {
            float* node = nodes + 4L * (row + x) + lane;
            hn::StoreU(hn::MulAdd(share, stencils.weight(0, x, p), hn::LoadU(d, node)), d, node);
          }
        }
      }
    }
  }
}

}  // namespace sinew::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::kernels {

HWY_EXPORT(blend_rows);
HWY_EXPORT(interpolate_points);
HWY_EXPORT(spread_points);

void blend_vertices(const float* weights, std::ptrdiff_t stride, const float* xyz,
                    const int* targets, int count, float* nodes) {
  HWY_DYNAMIC_DISPATCH(blend_rows)(weights, stride, xyz, targets, count, nodes);
}

void interpolate(const Grid& grid, const float* nodes, const float* points, int count,
                 float* results) {
  HWY_DYNAMIC_DISPATCH(interpolate_points)(grid, nodes, points, count, results);
}

void spread(const Grid& grid, const float* values, const float* points, int count, float* nodes) {
  HWY_DYNAMIC_DISPATCH(spread_points)(grid, values, points, count, nodes);
}

}  // namespace sinew::kernels
#endif
