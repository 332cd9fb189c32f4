#pragma once

#include "core/geometry/geometry.h"

// Curves for formats that hold only polylines. Each new point lies on its curve, and point and
// corner attributes are interpolated as the curve is.
namespace sinew::formats {

/// Whether it holds Bézier curves, B-splines or Catmull-Rom splines.
[[nodiscard]] bool has_smooth_curves(const Geometry& geometry);

/// One point for each control point, under its number. Curves that share a control point, and do
/// not meet there, get separate points instead.
[[nodiscard]] Geometry evaluated_polylines(const Geometry& curves);

/// Polylines of `count` points each, which is at least 2. One that had fewer keeps all that it had,
/// and so its exact shape.
[[nodiscard]] Geometry resampled_polylines(const Geometry& curves, int count);

}  // namespace sinew::formats
