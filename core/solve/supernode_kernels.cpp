#include <algorithm>
#include <array>
#include <type_traits>

#include "core/solve/kernels.h"
#include "core/solve/supernodes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solve/supernode_kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kSupernodesAhead = 4;
constexpr int kRowsAhead = 256;

/// The values of a supernode's `kWidth` columns, of `kSize` numbers each, held in registers.
template <std::ptrdiff_t kWidth, std::ptrdiff_t kSize>
class SupernodeValues {
 public:
  HWY_INLINE SupernodeValues(const int* rows, const double* values) {
#pragma GCC unroll 48
    for (int k = 0; k < kWidth * kParts; ++k) {
      x_[k / kParts][k % kParts] =
          hn::LoadU(Tag(), values + kSize * rows[k / kParts] + k % kParts * kLanes);
    }
  }

  HWY_INLINE void store(const int* rows, double* values) const {
#pragma GCC unroll 48
    for (int k = 0; k < kWidth * kParts; ++k) {
      hn::StoreU(x_[k / kParts][k % kParts], Tag(),
                 values + kSize * rows[k / kParts] + k % kParts * kLanes);
    }
  }

  [[nodiscard]] HWY_INLINE bool is_zero() const {
    Doubles any = hn::Zero(Tag());
#pragma GCC unroll 48
    for (int k = 0; k < kWidth * kParts; ++k) any = hn::Or(any, x_[k / kParts][k % kParts]);
    return hn::AllTrue(Tag(), hn::Eq(any, hn::Zero(Tag())));
  }

  HWY_INLINE void solve_lower(const double* block) {
#pragma GCC unroll 4
    for (int row = 0; row < kWidth; ++row) {
#pragma GCC unroll 4
      for (int k = 0; k < row; ++k) subtract(x_[row], block[kWidth * row + k], x_[k]);
      scale(x_[row], block[kWidth * row + row]);
    }
  }

  HWY_INLINE void solve_upper(const double* block) {
#pragma GCC unroll 4
    for (int row = kWidth - 1; row >= 0; --row) {
      scale(x_[row], block[kWidth * row + row]);
#pragma GCC unroll 4
      for (int k = 0; k < row; ++k) subtract(x_[k], block[kWidth * row + k], x_[row]);
    }
  }

  /// Subtracts these values, weighted, from those of the rows from `begin` to `end`.
  HWY_INLINE void scatter(const int* rows, const double* weights, int begin, int end,
                          double* values) const {
    for (std::ptrdiff_t row = begin; row < end; ++row) {
      hwy::Prefetch(weights + kWidth * row + kWeightsAhead);
      SupernodeValues<1, kSize> target(rows + row, values);
#pragma GCC unroll 4
      for (int k = 0; k < kWidth; ++k) subtract(target.x_[0], weights[kWidth * row + k], x_[k]);
      target.store(rows + row, values);
    }
  }

  /// The transpose of `scatter`. It runs backwards, so that a whole sweep is one stream of memory.
  HWY_INLINE void gather(const int* rows, const double* weights, int begin, int end,
                         const double* values) {
    for (std::ptrdiff_t row = end - 1; row >= begin; --row) {
      hwy::Prefetch(weights + kWidth * row - kWeightsAhead);
      const SupernodeValues<1, kSize> source(rows + row, values);
#pragma GCC unroll 4
      for (int k = 0; k < kWidth; ++k) subtract(x_[k], weights[kWidth * row + k], source.x_[0]);
    }
  }

 private:
  template <std::ptrdiff_t, std::ptrdiff_t>
  friend class SupernodeValues;
  using Tag = hn::CappedTag<double, 4>;
  using Doubles = hn::Vec<Tag>;
  static constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Tag());
  static constexpr int kParts = kSize / kLanes;
  using Value = std::array<Doubles, kParts>;

  static HWY_INLINE void subtract(Value& target, double weight, const Value& source) {
#pragma GCC unroll 12
    for (int part = 0; part < kParts; ++part)
      target[part] = hn::NegMulAdd(hn::Set(Tag(), weight), source[part], target[part]);
  }

  static HWY_INLINE void scale(Value& target, double factor) {
#pragma GCC unroll 12
    for (int part = 0; part < kParts; ++part) target[part] = target[part] * hn::Set(Tag(), factor);
  }

  std::array<Value, kWidth> x_;
};

/// Calls `body` with the width as a constant, so that its loops unroll.
template <class Body>
HWY_INLINE void with_width(int width, const Body& body) {
  static_assert(kWidestSupernode == 4);
  if (width == 4) return body(std::integral_constant<int, 4>());
  if (width == 1) return body(std::integral_constant<int, 1>());
  if (width == 2) return body(std::integral_constant<int, 2>());
  body(std::integral_constant<int, 3>());
}

void update_columns(const Supernodes& factor, std::span<const SupernodeUpdate> updates,
                    int first_column, int width, double* work) {
  constexpr std::array<int, kWidestSupernode> kInOrder = {0, 1, 2, 3};
  for (const SupernodeUpdate update : updates) {
    const Supernode& supernode = factor.supernodes[update.supernode];
    const int* rows = &factor.rows[supernode.first_row];
    const double* weights = &factor.weights[supernode.first_weight];
    with_width(supernode.width, [&](auto own_width) HWY_ATTR {
      std::array<double, std::size_t{own_width} * kWidestSupernode> block{};
      for (int row = update.row; row < supernode.row_count && rows[row] < first_column + width;
           ++row) {
        for (int k = 0; k < own_width; ++k)
          block[kWidestSupernode * k + rows[row] - first_column] = weights[own_width * row + k];
      }
      SupernodeValues<own_width, kWidestSupernode>(kInOrder.data(), block.data())
          .scatter(rows, weights, update.row, supernode.row_count, work);
    });
  }
}

/// A supernode's own values lie anywhere in the field, and are seldom in the cache.
template <std::ptrdiff_t kSize>
HWY_INLINE void prefetch_values(const Supernodes& factor, int index, const double* values) {
  const Supernode& supernode = factor.supernodes[index];
#pragma GCC unroll 4
  for (int k = 0; k < kWidestSupernode; ++k) {
    const double* value =
        values + kSize * factor.rows[supernode.first_row + std::min(k, supernode.width - 1)];
    hwy::Prefetch(value);
    if (kSize > 4) hwy::Prefetch(value + kSize - 1);
  }
}

template <int kSize>
void forward(const Supernodes& factor, int begin, int end, double* near, double* far) {
  for (int index = begin; index < end; ++index) {
    prefetch_values<kSize>(factor, std::min(index + kSupernodesAhead, end - 1), near);
    hwy::Prefetch(&factor.rows[factor.supernodes[index].first_row] + kRowsAhead);
    const Supernode supernode = factor.supernodes[index];
    const int* rows = &factor.rows[supernode.first_row];
    const double* weights = &factor.weights[supernode.first_weight];
    with_width(supernode.width, [&](auto width) HWY_ATTR {
      SupernodeValues<width, kSize> values(rows, near);
      if (values.is_zero()) return;  // As most are, where held values alone drive a field.
      values.solve_lower(weights);
      values.store(rows, near);
      values.scatter(rows, weights, width, supernode.near_row_count, near);
      values.scatter(rows, weights, supernode.near_row_count, supernode.row_count, far);
    });
  }
}

template <int kSize>
void backward(const Supernodes& factor, int begin, int end, double* near, const double* far) {
  for (int index = end - 1; index >= begin; --index) {
    prefetch_values<kSize>(factor, std::max(index - kSupernodesAhead, begin), near);
    hwy::Prefetch(&factor.rows[factor.supernodes[index].first_row] - kRowsAhead);
    const Supernode supernode = factor.supernodes[index];
    const int* rows = &factor.rows[supernode.first_row];
    const double* weights = &factor.weights[supernode.first_weight];
    with_width(supernode.width, [&](auto width) HWY_ATTR {
      SupernodeValues<width, kSize> values(rows, near);
      values.gather(rows, weights, supernode.near_row_count, supernode.row_count, far);
      values.gather(rows, weights, width, supernode.near_row_count, near);
      values.solve_upper(weights);
      values.store(rows, near);
    });
  }
}

void forward_supernodes(const Supernodes& factor, int begin, int end, int size, double* near,
                        double* far) {
  (size == 4 ? forward<4> : forward<12>)(factor, begin, end, near, far);
}

void backward_supernodes(const Supernodes& factor, int begin, int end, int size, double* near,
                         const double* far) {
  (size == 4 ? backward<4> : backward<12>)(factor, begin, end, near, far);
}

}  // namespace sinew::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::kernels {

HWY_EXPORT(update_columns);
HWY_EXPORT(forward_supernodes);
HWY_EXPORT(backward_supernodes);

void subtract_updates(const Supernodes& factor, std::span<const SupernodeUpdate> updates,
                      int first_column, int width, double* work) {
  HWY_DYNAMIC_DISPATCH(update_columns)(factor, updates, first_column, width, work);
}

void sweep_forward(const Supernodes& factor, int begin, int end, int size, double* near,
                   double* far) {
  HWY_DYNAMIC_DISPATCH(forward_supernodes)(factor, begin, end, size, near, far);
}

void sweep_backward(const Supernodes& factor, int begin, int end, int size, double* near,
                    const double* far) {
  HWY_DYNAMIC_DISPATCH(backward_supernodes)(factor, begin, end, size, near, far);
}

}  // namespace sinew::kernels
#endif
