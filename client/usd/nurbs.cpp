#include "client/usd/nurbs.h"

#include "client/usd/attributes.h"
#include "client/usd/geometry_writer.h"
#include "client/usd/messages.h"

namespace sinew::usd {
namespace {

/// Runs u backwards, which turns the surface inside out.
void reverse_u(NurbsSurface& surface) {
  const double ends = surface.u_knots.front() + surface.u_knots.back();
  std::ranges::reverse(surface.u_knots);
  for (double& knot : surface.u_knots) knot = ends - knot;
  for (Eigen::Index v = 0; v < surface.v_count(); ++v)
    surface.points.middleCols(v * surface.u_count(), surface.u_count()).rowwise().reverseInPlace();
}

NurbsSurface read_patch(const Placed& placed, UsdTimeCode time) {
  const UsdGeomNurbsPatch patch(placed.prim);
  const auto u_knots = value_of<VtDoubleArray>(patch.GetUKnotsAttr(), time);
  const auto v_knots = value_of<VtDoubleArray>(patch.GetVKnotsAttr(), time);
  const auto weights = value_of<VtDoubleArray>(patch.GetPointWeightsAttr(), time);
  const Points points = to_points(value_of<VtVec3fArray>(patch.GetPointsAttr(), time));
  NurbsSurface surface{original_name(placed.prim),
                       value_of<int>(patch.GetUOrderAttr(), time),
                       value_of<int>(patch.GetVOrderAttr(), time),
                       {u_knots.begin(), u_knots.end()},
                       {v_knots.begin(), v_knots.end()},
                       Eigen::Matrix4Xd::Ones(4, points.cols())};
  if (surface.u_order < 1 || surface.v_order < 1 || surface.u_count() < 1 ||
      surface.v_count() < 1 ||
      Eigen::Index{surface.u_count()} * surface.v_count() != points.cols() ||
      (!weights.empty() && std::ssize(weights) != points.cols()))
    refuse(placed.prim, "has orders, knots, points and weights that disagree");
  if (patch.GetTrimCurveCountsAttr().HasAuthoredValue())
    warn(placed.prim.GetPath().GetString() + " is read without its trims.");
  const Eigen::Affine3d place = placed.instance * world_transform(placed.prim, time);
  for (int i = 0; i < points.cols(); ++i) {
    surface.points.col(i) << place * points.col(i).cast<double>(), weights.empty() ? 1 : weights[i];
  }
  if ((value_of<TfToken>(patch.GetOrientationAttr()) == UsdGeomTokens->leftHanded) !=
      (place.linear().determinant() < 0))
    reverse_u(surface);
  return surface;
}

}  // namespace

Nurbs read_nurbs(const Scene& scene) {
  Nurbs nurbs{.axes = scene.axes()};
  for (const Placed& placed : scene.visible(scene.start())) {
    if (placed.prim.IsA<UsdGeomNurbsPatch>())
      nurbs.surfaces.push_back(read_patch(placed, scene.start()));
  }
  return nurbs;
}

bool has_moving_nurbs(const Scene& scene) {
  std::set<double> times;
  for (const Placed& placed : scene.visible(scene.start())) {
    if (placed.prim.IsA<UsdGeomNurbsPatch>()) add_sample_times(placed.prim, times);
  }
  return times.size() > 1;
}

void write_nurbs(StageWriter& stage, const SdfPath& path, const Nurbs& nurbs, UsdTimeCode time) {
  stage.note_axes(nurbs.axes);
  std::ignore = stage.define(path, "Xform");
  std::set<std::string> names;
  for (const NurbsSurface& surface : nurbs.surfaces) {
    const std::string name = unique_name(surface.name.empty() ? "surface" : surface.name, names);
    const UsdPrim prim = stage.define(stage.child(path, name), "NurbsPatch");
    note_original_name(prim, surface.name);
    const UsdGeomNurbsPatch patch(prim);
    const auto set = [&](const UsdAttribute& attribute, const auto& value) {
      stage.set(attribute, VtValue(value), time);
    };
    set(patch.GetUVertexCountAttr(), surface.u_count());
    set(patch.GetVVertexCountAttr(), surface.v_count());
    set(patch.GetUOrderAttr(), surface.u_order);
    set(patch.GetVOrderAttr(), surface.v_order);
    set(patch.GetUKnotsAttr(), to_array<double>(surface.u_knots));
    set(patch.GetVKnotsAttr(), to_array<double>(surface.v_knots));
    set(patch.GetURangeAttr(),
        GfVec2d(surface.u_knots[surface.u_order - 1], surface.u_knots[surface.u_count()]));
    set(patch.GetVRangeAttr(),
        GfVec2d(surface.v_knots[surface.v_order - 1], surface.v_knots[surface.v_count()]));
    set(patch.GetPointWeightsAttr(), to_array<double>(Eigen::RowVectorXd(surface.points.row(3))));
    Geometry controls;
    controls.set_positions(surface.points.topRows<3>());
    write_points(stage, prim, controls.origin, controls.points, 0, time);
  }
}

}  // namespace sinew::usd
