#include <array>

#include "core/solve/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solve/sparse_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 4>;
using Doubles = hn::Vec<Tag>;
constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Tag());

/// `kRuns` sums grow side by side, so that no multiply-add waits for the one before.
template <std::ptrdiff_t kWidth, int kRuns>
HWY_INLINE void substitute_row(const SparseRows& rows, int row, double scale, const double* values,
                               double* target) {
  const Tag d;
  constexpr int kParts = kWidth / kLanes;
  std::array<std::array<Doubles, kParts>, kRuns> sums;
#pragma GCC unroll 16
  for (int k = 0; k < kRuns * kParts; ++k) sums[k / kParts][k % kParts] = hn::Zero(d);
  const auto add = [&](int entry, std::array<Doubles, kParts>& sum) HWY_ATTR {
    const Doubles weight = hn::Set(d, rows.weights[entry]);
    const double* value = values + kWidth * rows.columns[entry];
#pragma GCC unroll 16
    for (int part = 0; part < kParts; ++part) {
      sum[part] = hn::MulAdd(weight, hn::LoadU(d, value + part * kLanes), sum[part]);
    }
  };
  int entry = rows.starts[row];
  const int end = rows.starts[row + 1];
  for (; entry + kRuns <= end; entry += kRuns) {
#pragma GCC unroll 16
    for (int run = 0; run < kRuns; ++run) add(entry + run, sums[run]);
  }
  for (; entry < end; ++entry) add(entry, sums[0]);
#pragma GCC unroll 16
  for (int part = 0; part < kParts; ++part) {
    Doubles rest = hn::LoadU(d, target + part * kLanes);
#pragma GCC unroll 16
    for (int run = 0; run < kRuns; ++run) rest = rest - sums[run][part];
    hn::StoreU(rest * hn::Set(d, scale), d, target + part * kLanes);
  }
}

void substitute_rows(const SparseRows& rows, const int* targets, const double* scales, int begin,
                     int end, int width, double* values) {
  for (int row = begin; row < end; ++row) {
    double* target = values + static_cast<std::ptrdiff_t>(width) * targets[row];
    if (width == 4) {
      substitute_row<4, 4>(rows, row, scales[row], values, target);
    } else {
      substitute_row<12, 2>(rows, row, scales[row], values, target);
    }
  }
}

void outer_product_rows(const SparseRows& rows, int begin, int end, const double* vectors,
                        double* matrices) {
  const Tag d;
  for (std::ptrdiff_t row = begin; row < end; ++row) {
    for (std::ptrdiff_t lane = 0; lane < 4; lane += kLanes) {
      Doubles x = hn::Zero(d);
      Doubles y = x;
      Doubles z = x;
      for (std::ptrdiff_t entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
        const Doubles vector = hn::LoadU(d, vectors + 4L * rows.columns[entry] + lane);
        x = hn::MulAdd(vector, hn::Set(d, rows.weights[3 * entry]), x);
        y = hn::MulAdd(vector, hn::Set(d, rows.weights[3 * entry + 1]), y);
        z = hn::MulAdd(vector, hn::Set(d, rows.weights[3 * entry + 2]), z);
      }
      hn::StoreU(x, d, matrices + 12 * row + lane);
      hn::StoreU(y, d, matrices + 12 * row + 4 + lane);
      hn::StoreU(z, d, matrices + 12 * row + 8 + lane);
    }
  }
}

void product_rows(const SparseRows& rows, int begin, int end, const double* matrices,
                  double* vectors) {
  const Tag d;
  for (std::ptrdiff_t row = begin; row < end; ++row) {
    for (std::ptrdiff_t lane = 0; lane < 4; lane += kLanes) {
      Doubles x = hn::Zero(d);
      Doubles y = x;
      Doubles z = x;
      for (std::ptrdiff_t entry = rows.starts[row]; entry < rows.starts[row + 1]; ++entry) {
        const double* matrix = matrices + 12L * rows.columns[entry] + lane;
        x = hn::MulAdd(hn::LoadU(d, matrix), hn::Set(d, rows.weights[3 * entry]), x);
        y = hn::MulAdd(hn::LoadU(d, matrix + 4), hn::Set(d, rows.weights[3 * entry + 1]), y);
        z = hn::MulAdd(hn::LoadU(d, matrix + 8), hn::Set(d, rows.weights[3 * entry + 2]), z);
      }
      hn::StoreU(x + y + z, d, vectors + 4 * row + lane);
    }
  }
}

}  // namespace sinew::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::kernels {

HWY_EXPORT(substitute_rows);
HWY_EXPORT(outer_product_rows);
HWY_EXPORT(product_rows);

void substitute(const SparseRows& rows, const int* targets, const double* scales, int begin,
                int end, int width, double* values) {
  HWY_DYNAMIC_DISPATCH(substitute_rows)(rows, targets, scales, begin, end, width, values);
}

void sum_outer_products(const SparseRows& rows, int begin, int end, const double* vectors,
                        double* matrices) {
  HWY_DYNAMIC_DISPATCH(outer_product_rows)(rows, begin, end, vectors, matrices);
}

void sum_products(const SparseRows& rows, int begin, int end, const double* matrices,
                  double* vectors) {
  HWY_DYNAMIC_DISPATCH(product_rows)(rows, begin, end, matrices, vectors);
}

}  // namespace sinew::kernels
#endif
