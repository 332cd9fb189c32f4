#include "client/usd/geometry_writer.h"

#include "client/usd/attributes.h"
#include "client/usd/messages.h"
#include "client/usd/primvar_writer.h"
#include "core/geometry/errors.h"
#include "core/geometry/subdivision.h"

namespace sinew::usd {
namespace {

VtValue element_sizes(const Geometry& geometry) {
  VtIntArray sizes(geometry.element_count());
  std::transform(geometry.offsets.begin() + 1, geometry.offsets.end(), geometry.offsets.begin(),
                 sizes.begin(), std::minus{});
  return VtValue(sizes);
}

/// Takes its attributes out of `geometry`. A prim has one scheme, for all faces and all frames.
void write_subdivision(StageWriter& stage, const UsdGeomMesh& mesh, Geometry& geometry,
                       UsdTimeCode time) {
  const auto take = [&](const char* name) {
    std::erase_if(geometry.attributes, [&](const Attribute& own) { return own.name == name; });
  };
  const UsdAttribute scheme = mesh.GetSubdivisionSchemeAttr();
  if (!scheme.HasAuthoredValue()) scheme.Set(UsdGeomTokens->none);
  const Attribute* given = geometry.find_attribute(kSchemeAttribute);
  if (given != nullptr && !given->labels.empty() && value_count(*given) > 0) {
    const auto& values = std::get<Indices>(given->values);
    const TfToken first(given->labels[values.front()]);
    if (std::ranges::count(values, values.front()) == std::ssize(values) &&
        (first == UsdGeomTokens->none || first == UsdGeomTokens->catmullClark ||
         first == UsdGeomTokens->loop || first == UsdGeomTokens->bilinear)) {
      scheme.Set(first);
      take(kSchemeAttribute);
    } else {
      warn(mesh.GetPath().GetString() + " has no single subdivision scheme, so it is given none.");
    }
  }
  const Creases creases = creases_of(geometry);
  if (!creases.indices.empty()) {
    stage.set(mesh.GetCreaseIndicesAttr(), VtValue(to_array<int>(creases.indices)), time);
    stage.set(mesh.GetCreaseLengthsAttr(), VtValue(to_array<int>(creases.lengths)), time);
    stage.set(mesh.GetCreaseSharpnessesAttr(), VtValue(to_array<float>(creases.sharpnesses)), time);
  }
  if (!creases.corner_indices.empty()) {
    stage.set(mesh.GetCornerIndicesAttr(), VtValue(to_array<int>(creases.corner_indices)), time);
    stage.set(mesh.GetCornerSharpnessesAttr(), VtValue(to_array<float>(creases.corner_sharpnesses)),
              time);
  }
  for (const auto& [name, domain] :
       {std::pair(kCreaseAttribute, Domain::kCorner), {kCornerAttribute, Domain::kPoint}}) {
    if (floats_of(geometry, name, 1) != nullptr && geometry.find_attribute(name)->domain == domain)
      take(name);
  }
}

bool are_all_closed(const Geometry& curves) {
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    const auto points = curves.element(curve);
    if (points.size() < 4 || points.front() != points.back()) return false;
  }
  return curves.element_count() > 0;
}

/// USD's curves cannot share points, so each gets its own, in order.
void separate_curves(Geometry& curves, bool is_periodic) {
  Indices corners;
  Indices points;
  corners.reserve(curves.corners.size());
  points.reserve(curves.corners.size());
  Indices offsets(curves.offsets.size());
  std::vector<bool> is_used(curves.point_count());
  for (int curve = 0; curve < curves.element_count(); ++curve) {
    for (int c = curves.offsets[curve]; c < curves.offsets[curve + 1] - (is_periodic ? 1 : 0);
         ++c) {
      corners.push_back(c);
      points.push_back(curves.corners[c]);
      is_used[curves.corners[c]] = true;
    }
    offsets[curve + 1] = static_cast<int>(points.size());
  }
  if (std::find(is_used.begin(), is_used.end(), false) != is_used.end())
    warn("points that are on no curve are left out.");
  for (Attribute& attribute : curves.attributes) {
    if (attribute.domain == Domain::kPoint || attribute.domain == Domain::kCorner)
      attribute = gathered(attribute, attribute.domain == Domain::kPoint ? points : corners,
                           Domain::kPoint);
  }
  curves.points = Points(curves.points(Eigen::all, points));
  curves.offsets = std::move(offsets);
}

void write_curve_form(const UsdGeomBasisCurves& prim, const Geometry& curves, bool is_periodic) {
  const bool is_catmull_rom =
      curves.basis == Basis::kLinear && has_label(curves, kBasisAttribute, "catmullRom");
  const bool is_linear = curves.basis == Basis::kLinear && !is_catmull_rom;
  // Unless it is pinned, such a curve stops short of its root.
  const bool is_pinned = (is_catmull_rom || curves.basis == Basis::kBSpline) &&
                         !has_label(curves, kWrapAttribute, "nonperiodic");
  prim.GetTypeAttr().Set(is_linear ? UsdGeomTokens->linear : UsdGeomTokens->cubic);
  prim.GetBasisAttr().Set(is_catmull_rom                    ? UsdGeomTokens->catmullRom
                          : curves.basis == Basis::kBSpline ? UsdGeomTokens->bspline
                                                            : UsdGeomTokens->bezier);
  prim.GetWrapAttr().Set(is_periodic ? UsdGeomTokens->periodic
                         : is_pinned ? UsdGeomTokens->pinned
                                     : UsdGeomTokens->nonperiodic);
}

}  // namespace

double size_of(const Points& points) {
  if (points.cols() == 0) return 0;
  return (points.rowwise().maxCoeff() - points.rowwise().minCoeff()).maxCoeff();
}

void write_local_points(StageWriter& stage, const UsdPrim& prim, const Points& points, float margin,
                        UsdTimeCode time) {
  Points box = Points::Zero(3, 2);
  if (points.cols() > 0)
    box << points.rowwise().minCoeff().array() - margin,
        points.rowwise().maxCoeff().array() + margin;
  stage.set(prim.GetAttribute(UsdGeomTokens->points), VtValue(to_array<GfVec3f>(points)), time);
  stage.set(prim.GetAttribute(UsdGeomTokens->extent), VtValue(to_array<GfVec3f>(box)), time);
}

Vec3 write_points(StageWriter& stage, const UsdPrim& prim, const Vec3& origin, const Points& points,
                  float margin, UsdTimeCode time) {
  Vec3 anchor = stage.anchor(prim, origin, size_of(points), time);
  write_local_points(stage, prim,
                     (points.cast<double>().colwise() + (origin - anchor)).cast<float>(), margin,
                     time);
  return anchor;
}

UsdPrim write_geometry(StageWriter& stage, const SdfPath& path, Geometry geometry,
                       UsdTimeCode time) {
  stage.note_axes(geometry.axes);
  UsdPrim prim = stage.define(path, geometry.kind == Kind::kMesh     ? "Mesh"
                                    : geometry.kind == Kind::kCurves ? "BasisCurves"
                                                                     : "Points");
  if (const UsdGeomMesh mesh{prim}) {
    write_subdivision(stage, mesh, geometry, time);
    stage.set(mesh.GetFaceVertexCountsAttr(), element_sizes(geometry), time);
    stage.set(mesh.GetFaceVertexIndicesAttr(), VtValue(to_array<int>(geometry.corners)), time);
  } else if (const UsdGeomBasisCurves curves{prim}) {
    // All frames have one wrap, and a later one may hold open curves. Ends that meet look the same,
    // except on a B-spline or a Catmull-Rom spline.
    const bool needs_wrap = time.IsDefault() || geometry.basis == Basis::kBSpline ||
                            geometry.find_attribute(kBasisAttribute) != nullptr;
    const bool is_periodic = needs_wrap && are_all_closed(geometry);
    if (geometry.element_count() > 0 || !curves.GetTypeAttr().HasAuthoredValue())
      write_curve_form(curves, geometry, is_periodic);
    separate_curves(geometry, is_periodic);
    stage.set(curves.GetCurveVertexCountsAttr(), element_sizes(geometry), time);
  }
  const Floats* widths = geometry.kind == Kind::kMesh ? nullptr : floats_of(geometry, "width", 1);
  const float margin = widths == nullptr || widths->empty() ? 0 : std::ranges::max(*widths) / 2;
  write_points(stage, prim, geometry.origin, geometry.points, std::max(margin, 0.0F), time);
  write_primvars(stage, prim, geometry, time);
  return prim;
}

}  // namespace sinew::usd
