#pragma once

#include <algorithm>
#include <vector>

namespace sinew {

/// The B-spline basis functions that are not zero at one parameter.
struct SplineBasis {
  int first = 0;  ///< The control point of the first value.
  std::vector<double> values;
  std::vector<double> slopes;
};

/// By the Cox-de Boor recurrence. The knots must be valid, and `at` within their domain.
inline SplineBasis spline_basis(const std::vector<double>& knots, int order, double at) {
  const auto begin = knots.begin() + order;
  const auto end = knots.end() - order;
  const auto above =
      at < *end ? std::upper_bound(begin, end, at) : std::lower_bound(begin, end, *end);
  const int span = static_cast<int>(above - knots.begin()) - 1;
  SplineBasis basis{span - order + 1, std::vector<double>(order), std::vector<double>(order)};
  basis.values[0] = 1;
  for (int degree = 1; degree < order; ++degree) {
    basis.slopes[degree] = 0;
    for (int k = degree - 1; k >= 0; --k) {
      const double low = knots[span + k + 1 - degree];
      const double width = knots[span + k + 1] - low;
      const double rising = basis.values[k] * ((at - low) / width);
      const double slope = degree * basis.values[k] / width;
      basis.values[k + 1] += rising;
      basis.values[k] -= rising;
      basis.slopes[k + 1] += slope;
      basis.slopes[k] = -slope;
    }
  }
  return basis;
}

}  // namespace sinew
