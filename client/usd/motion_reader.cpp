#include "client/usd/motion_reader.h"

#include "client/formats/motion.h"
#include "client/usd/shape_reader.h"

namespace sinew::usd {
namespace {

/// Exporters write a sample in every frame even for what stands still.
bool changes_with_time(const UsdAttribute& attribute) {
  if (!attribute || !attribute.ValueMightBeTimeVarying()) return false;
  std::vector<double> times;
  attribute.GetTimeSamples(&times);
  if (times.empty()) return attribute.HasSpline();
  const auto value_at = [&](double time) {
    VtValue value;
    attribute.Get(&value, time);
    return value;
  };
  const VtValue first = value_at(times.front());
  return std::ranges::any_of(times, [&](double time) { return value_at(time) != first; });
}

/// Normals, velocities and extents only follow the points.
bool is_own_attribute(const std::string& name) {
  return name == "widths" ||
         (name.starts_with("primvars:") && !name.starts_with("primvars:skel:") &&
          !name.starts_with("primvars:normals"));
}

class MotionFinder {
 public:
  using Motions = std::set<std::string>;

  /// With those that it inherits.
  const Motions& of(const UsdPrim& prim) {
    std::vector<UsdPrim> unknown;
    for (UsdPrim above = prim; !known_.contains(above.GetPath()); above = above.GetParent())
      unknown.push_back(above);
    for (; !unknown.empty(); unknown.pop_back()) {
      const UsdPrim& own = unknown.back();
      add_own(own, known_[own.GetPath()] = known_.at(own.GetParent().GetPath()));
    }
    return known_.at(prim.GetPath());
  }

 private:
  static void add_own(const UsdPrim& prim, Motions& motions) {
    motions.erase(formats::kAnimatedPoints);
    if (const UsdGeomXformable xformable{prim}) {
      bool is_reset = false;
      const std::vector<UsdGeomXformOp> steps = xformable.GetOrderedXformOps(&is_reset);
      if (is_reset) motions.erase(formats::kAnimatedTransforms);
      for (const UsdGeomXformOp& step : steps) {
        if (changes_with_time(step.GetAttr())) motions.insert(formats::kAnimatedTransforms);
      }
    }
    const bool is_instancer = prim.IsA<UsdGeomPointInstancer>();
    for (const UsdAttribute& attribute : prim.GetAuthoredAttributes()) {
      const std::string& name = attribute.GetName().GetString();
      const char* sort = name == "points"                   ? formats::kAnimatedPoints
                         : name == "visibility"             ? formats::kAnimatedVisibility
                         : is_own_attribute(name)           ? formats::kAnimatedAttributes
                         : is_instancer && name != "extent" ? formats::kAnimatedTransforms
                                                            : nullptr;
      if (sort != nullptr && !motions.contains(sort) && changes_with_time(attribute))
        motions.insert(sort);
    }
  }

  std::map<SdfPath, Motions> known_ = {{SdfPath::AbsoluteRootPath(), {}}};
};

}  // namespace

void note_motion(const Scene& scene, formats::ExtraNames& sorts) {
  MotionFinder finder;
  for (const Placed& placed : scene.visible(scene.start())) {
    if (!kind_of(placed.prim)) continue;
    const std::string path = placed.prim.GetPath().GetString();
    for (const std::string& sort : finder.of(placed.prim)) sorts[sort].insert(path);
    for (const UsdPrim& instancer : placed.instancers) {
      for (const std::string& sort : finder.of(instancer)) sorts[sort].insert(path);
    }
  }
  // Some are shown only later.
  for (const UsdPrim& prim : UsdPrimRange(scene.root(), UsdTraverseInstanceProxies())) {
    if (kind_of(prim) && finder.of(prim).contains(formats::kAnimatedVisibility))
      sorts[formats::kAnimatedVisibility].insert(prim.GetPath().GetString());
  }
}

}  // namespace sinew::usd
