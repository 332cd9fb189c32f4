#pragma once

#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// The longest side of the points' box, or 0.
[[nodiscard]] double size_of(const Points& points);

/// Sets a prim's points and its extent.
void write_local_points(StageWriter& stage, const UsdPrim& prim, const Points& points, float margin,
                        UsdTimeCode time);
/// Sets those, and the translation that holds a far origin. Returns that.
Vec3 write_points(StageWriter& stage, const UsdPrim& prim, const Vec3& origin, const Points& points,
                  float margin, UsdTimeCode time);

/// As a Mesh, BasisCurves or Points.
UsdPrim write_geometry(StageWriter& stage, const SdfPath& path, Geometry geometry,
                       UsdTimeCode time);

}  // namespace sinew::usd
