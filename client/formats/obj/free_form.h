#pragma once

#include "client/formats/obj/document.h"

// The `curv` statements of OBJ, of every `cstype` and degree.
namespace sinew::formats {

/// A form in which the file's own vertices are the control points of all its lines and curves.
struct SharedCurveForm {
  Basis basis = Basis::kLinear;
  bool is_pinned = true;  ///< Whether a B-spline reaches its first and last control points.
};

// Each throws InputError, naming the line, if a curve's settings do not fit its points.

/// Nothing if they have no such form, and must be made anew.
[[nodiscard]] std::optional<SharedCurveForm> shared_curve_form(const ObjDocument& file);

/// Each line and curve as a cubic Bézier curve, with the file's vertex colours. That is exact up to
/// degree 3. A higher or a rational curve gets several segments for each span, which meet it at
/// their ends and at their thirds.
[[nodiscard]] Geometry as_cubic_beziers(const ObjDocument& file);

}  // namespace sinew::formats
