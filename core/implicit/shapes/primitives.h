#pragma once

#include "core/implicit/shapes/shapes.h"
#include "core/implicit/terms.h"

namespace sinew::implicit {

/// A form's measures, in its own space.
struct Extent {
  Eigen::AlignedBox3d box;
  double depth = 0;        ///< The most that its field falls below zero.
  double thickness = 0;    ///< Across it where it is thinnest.
  double least_slope = 1;  ///< The least gradient magnitude of its field.
  bool is_sound = true;    ///< False if a size is negative or not finite.
};

[[nodiscard]] Extent extent_of(const Form& form);

/// Something now, and a short time later.
template <class Value>
struct Changing {
  Value now;
  Value soon;
};

/// Finite differences: rates of change, from values now and a short time later.
struct Rates {
  double seconds;

  /// Rounding noise becomes zero, so that what is still costs nothing.
  [[nodiscard]] double of(double now, double soon) const {
    return std::abs(soon - now) <= 1e-14 * std::abs(now) ? 0 : (soon - now) / seconds;
  }
  template <class Matrix>
  [[nodiscard]] Matrix of(const Matrix& now, const Matrix& soon) const {
    return now.binaryExpr(soon, [this](double a, double b) { return of(a, b); });
  }
};

struct PrimitiveTerms {
  Term distance;
  Term3 drift;  ///< The velocity that it has within its own space, as when a capsule's end moves.
};

/// `form` must be one with a surface. `position` is in its own space.
[[nodiscard]] PrimitiveTerms primitive_terms(const Changing<Form>& form, const Term3& position,
                                             const Rates& rates);

}  // namespace sinew::implicit
