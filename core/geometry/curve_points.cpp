#include "core/geometry/curve_points.h"

namespace sinew {

Geometry as_polylines(const Geometry& curves) {
  Geometry lines = curves;
  lines.basis = Basis::kLinear;
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto points = curves.element(curve);
    const auto at = [&](std::size_t k) { return curves.points.col(points[k]); };
    if (curves.basis == Basis::kBSpline) {
      for (std::size_t k = 1; k + 1 < points.size(); ++k)
        lines.points.col(points[k]) = (at(k - 1) + 4 * at(k) + at(k + 1)) / 6;
    } else if (curves.basis == Basis::kBezier) {
      // The handles go to a third and two thirds of the way along their segment.
      for (std::size_t k = 0; k + 3 < points.size(); k += 3) {
        lines.points.col(points[k + 1]) =
            (8 * at(k) + 12 * at(k + 1) + 6 * at(k + 2) + at(k + 3)) / 27;
        lines.points.col(points[k + 2]) =
            (at(k) + 6 * at(k + 1) + 12 * at(k + 2) + 8 * at(k + 3)) / 27;
      }
    }
  }
  return lines;
}

}  // namespace sinew
