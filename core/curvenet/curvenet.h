#pragma once

#include <vector>

#include "core/geometry/geometry.h"

namespace sinew {

/// The splines of a curvenet, and how they join.
///
/// A curvenet is ordinary curve geometry whose curves join wherever they share a knot or its
/// position. On Bézier curves, points run knot, handle, handle, knot. On any others, every point is
/// a knot and the handles are automatic: a curve is smooth through its inner knots and through the
/// seam of a loop, it reproduces a circle, and it makes a corner with a curve that ends on it.
class Curvenet {
 public:
  /// Throws InputError if `rest` holds no spline, or a Bézier curve has a point too many or few.
  explicit Curvenet(const Geometry& rest);

  struct Spline {
    int from;  ///< Its first knot. Joined curves share a knot's number.
    int to;    ///< Its last knot.
  };
  [[nodiscard]] const std::vector<Spline>& splines() const { return splines_; }
  [[nodiscard]] int knot_count() const { return knot_count_; }

  /// Four Bézier control points per spline, for a pose with the rest net's points.
  [[nodiscard]] Positions controls(const Geometry& pose) const;

  /// Throws InputError unless `pose` has the rest net's points, joined in the same way. Its curves
  /// may be split, merged or reordered, as they are by a trip through a modelling program.
  void require_pose(const Geometry& pose) const;

 private:
  Geometry rest_;
  std::vector<Spline> splines_;
  std::vector<std::vector<int>> curves_;  // Points of the rest net, with no knot twice in a row.
  std::vector<int> knot_of_point_;
  int knot_count_ = 0;
};

/// Writes the ends of `segments` pieces of equal length along one cubic into `out`.
void sample_evenly(const Eigen::Matrix<double, 3, 4>& controls, int segments,
                   Eigen::Ref<Positions> out);

}  // namespace sinew
