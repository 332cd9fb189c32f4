#include "client/usd/editing.h"

#include <set>

#include "client/usd/attributes.h"
#include "client/usd/messages.h"
#include "client/usd/scene.h"

namespace sinew::usd {
namespace {

UsdPrimRange all_prims(const UsdStageRefPtr& stage) {
  return stage->Traverse(UsdTraverseInstanceProxies());
}

UsdEditTarget target_for(const UsdAttribute& attribute) {
  const UsdStageWeakPtr stage = attribute.GetStage();
  const PcpNodeRef node = attribute.GetResolveInfo(UsdTimeCode::EarliestTime()).GetNode();
  if (!node || node.GetArcType() != PcpArcTypeVariant ||
      node.GetLayerStack() != node.GetRootNode().GetLayerStack() ||
      node.GetPath().StripAllVariantSelections() != attribute.GetPrimPath())
    return stage->GetEditTarget();
  return {stage->GetRootLayer(), node};
}

/// Whether anything under it has a life of its own.
bool holds_others(const UsdPrim& prim) {
  return std::ranges::any_of(
      prim.GetFilteredChildren(UsdTraverseInstanceProxies()), [](const UsdPrim& child) {
        return !child.IsA<UsdGeomSubset>() && !child.IsA<UsdSkelBlendShape>();
      });
}

}  // namespace

UsdPrim editable(const UsdStageRefPtr& stage, const SdfPath& path) {
  for (UsdPrim prim = stage->GetPrimAtPath(path); prim && prim.IsInstanceProxy();
       prim = stage->GetPrimAtPath(path)) {
    while (prim.IsInstanceProxy()) prim = prim.GetParent();
    prim.SetInstanceable(false);
  }
  UsdPrim prim = stage->GetPrimAtPath(path);
  if (!prim) throw Unfit(path.GetString() + " depends on a prim that is left out");
  return prim;
}

void replace_values(const UsdAttribute& attribute, const VtValue& value,
                    const SdfTimeSampleMap& samples) {
  const UsdEditContext context(attribute.GetStage(), target_for(attribute));
  attribute.Clear();
  if (!value.IsEmpty()) attribute.Set(value);
  for (const auto& [time, sample] : samples) attribute.Set(sample, time);
}

Eigen::Affine3d to_affine(const SpaceChange& change) {
  Eigen::Affine3d map(Eigen::Translation3d(change.offset));
  map.linear() = change.scale * change.turn;
  return map;
}

void append_transforms(const UsdStageRefPtr& stage,
                       const std::map<SdfPath, Eigen::Affine3d>& maps) {
  if (maps.empty()) return;
  const auto order_of = [](const UsdPrim& prim) {
    return value_of<VtTokenArray>(prim.GetAttribute(UsdGeomTokens->xformOpOrder));
  };
  std::map<SdfPath, VtTokenArray> orders;
  std::set<std::string> taken;
  for (const UsdPrim& prim : all_prims(stage)) {
    if (!prim.IsA<UsdGeomXformable>()) continue;
    for (const TfToken& step : orders[prim.GetPath()] = order_of(prim)) taken.insert(step);
  }
  const TfToken name(unique_name("xformOp:transform:sinew", taken));
  for (const auto& [path, map] : maps) {
    VtTokenArray& order = orders[path];
    // The first step of the list is the last to apply, and all before a reset are ignored.
    const auto reset =
        std::find(order.crbegin(), order.crend(), UsdGeomXformOpTypes->resetXformStack);
    std::vector<TfToken> steps(order.cbegin(), order.cend());
    steps.insert(steps.begin() + (order.crend() - reset), name);
    order.assign(steps.begin(), steps.end());
    editable(stage, path)
        .CreateAttribute(name, SdfValueTypeNames->Matrix4d, false)
        .Set(to_matrix(map));
  }
  // A prim that refers to a changed one would take up its new step, so a second pass undoes that.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [path, order] : orders) {
      if (order_of(stage->GetPrimAtPath(path)) != order)
        UsdGeomXformable(editable(stage, path)).GetXformOpOrderAttr().Set(order);
    }
  }
}

void move_stage(const UsdStageRefPtr& stage, const Eigen::Affine3d& map) {
  if (map.matrix() == Eigen::Matrix4d::Identity()) return;
  std::map<SdfPath, Eigen::Affine3d> maps;
  SdfPathVector prototypes;
  SdfPath top;
  for (const UsdPrim& prim : all_prims(stage)) {
    const UsdGeomXformable xformable(prim);
    if (!xformable) continue;
    if (top.IsEmpty() || !prim.GetPath().HasPrefix(top)) top = prim.GetPath();
    if (prim.GetPath() == top || xformable.GetResetXformStack()) maps[prim.GetPath()] = map;
    if (SdfPathVector own; prim.IsA<UsdGeomPointInstancer>() &&
                           UsdGeomPointInstancer(prim).GetPrototypesRel().GetTargets(&own))
      prototypes.insert(prototypes.end(), own.begin(), own.end());
  }
  for (const SdfPath& prototype : prototypes) {
    const auto moved = maps.lower_bound(prototype);
    if (moved != maps.end() && moved->first.HasPrefix(prototype))
      throw Unfit(prototype.GetString() + " is both a topmost prim and a prototype");
  }
  append_transforms(stage, maps);
}

void keep_geometry(const UsdStageRefPtr& stage,
                   const std::function<bool(const UsdPrim&)>& is_kept) {
  SdfPathVector kept;
  SdfPathVector removed;
  bool has_arcs = false;
  const UsdPrimRange range = all_prims(stage);
  for (auto prim = range.begin(); prim != range.end(); ++prim) {
    has_arcs = has_arcs || prim->HasAuthoredReferences() || prim->HasAuthoredPayloads() ||
               prim->HasAuthoredInherits() || prim->HasAuthoredSpecializes();
    const bool is_instancer = prim->IsA<UsdGeomPointInstancer>();
    if (is_instancer) prim.PruneChildren();
    if (is_instancer || prim->IsA<UsdGeomGprim>())
      (is_kept(*prim) ? kept : removed).push_back(prim->GetPath());
  }
  // One prim may be the model of another, which must keep its own type and stay active.
  std::map<SdfPath, TfToken> types;
  for (const SdfPath& path : kept) types[path] = stage->GetPrimAtPath(path).GetTypeName();
  for (const SdfPath& path : removed) {
    if (!stage->GetPrimAtPath(path)) continue;
    const UsdPrim prim = editable(stage, path);
    if (prim.IsA<UsdGeomGprim>() && holds_others(prim)) {
      prim.SetTypeName(TfToken("Xform"));
      continue;
    }
    if (!has_arcs) stage->RemovePrim(path);
    if (const UsdPrim left = stage->GetPrimAtPath(path)) left.SetActive(false);
  }
  for (const auto& [path, type] : types) {
    const UsdPrim prim = stage->GetPrimAtPath(path);
    if (prim && prim.IsActive() && prim.GetTypeName() == type) continue;
    editable(stage, path).SetActive(true);
    editable(stage, path).SetTypeName(type);
  }
}

void declare_space(const UsdStageRefPtr& stage, const Axes& axes, double meters_per_unit) {
  // The unit has often been a float, and 0.01 should read as 0.01.
  const auto rounded = static_cast<float>(meters_per_unit);
  if (!UsdGeomStageHasAuthoredMetersPerUnit(stage) ||
      static_cast<float>(UsdGeomGetStageMetersPerUnit(stage)) != rounded) {
    UsdGeomSetStageMetersPerUnit(stage, rounded == meters_per_unit
                                            ? TfStringToDouble(fmt::format("{}", rounded))
                                            : meters_per_unit);
  }
  const bool is_z_up = std::abs(axes.up.z()) > std::abs(axes.up.y());
  UsdGeomSetStageUpAxis(stage, is_z_up ? UsdGeomTokens->z : UsdGeomTokens->y);
  const Axes standard = standard_axes(is_z_up);
  if (!axes.up.isApprox(standard.up, 1e-6))
    warn("USD stands only along +Y or +Z, so other programs will show it turned.");
  const SdfLayerHandle layer = stage->GetRootLayer();
  VtDictionary notes = layer->GetCustomLayerData();
  notes.erase(kUpKey);
  notes.erase(kForwardKey);
  if (axes.up != standard.up || axes.forward != standard.forward) {
    notes[kUpKey] = GfVec3d(axes.up.data());
    notes[kForwardKey] = GfVec3d(axes.forward.data());
  }
  if (notes != layer->GetCustomLayerData()) layer->SetCustomLayerData(notes);
  if (stage->GetDefaultPrim()) return;
  const auto tops = stage->GetPseudoRoot().GetChildren();
  if (std::distance(tops.begin(), tops.end()) == 1) stage->SetDefaultPrim(tops.front());
}

}  // namespace sinew::usd
