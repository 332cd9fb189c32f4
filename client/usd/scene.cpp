#include "client/usd/scene.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>

#include "client/formats/text.h"
#include "client/usd/attributes.h"
#include "client/usd/messages.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

constexpr std::size_t kMostPlacedPrims = 1'000'000;
constexpr std::size_t kDeepestInstancers = 16;

bool is_invisible(const UsdPrim& prim, UsdTimeCode time) {
  const UsdGeomImageable imageable(prim);
  return imageable &&
         value_of<TfToken>(imageable.GetVisibilityAttr(), time) == UsdGeomTokens->invisible;
}

/// Unlike visibility, a purpose is inherited only by the prims that have none of their own.
bool is_stand_in(const UsdPrim& prim, const UsdPrim& top) {
  for (UsdPrim above = prim; above != top; above = above.GetParent()) {
    const UsdGeomImageable imageable(above);
    if (!imageable || !imageable.GetPurposeAttr().HasAuthoredValue()) continue;
    const auto purpose = value_of<TfToken>(imageable.GetPurposeAttr());
    return purpose == UsdGeomTokens->guide || purpose == UsdGeomTokens->proxy;
  }
  return false;
}

void add_visible(const Placed& top, UsdTimeCode time, std::vector<Placed>& all);

void add_instances(const Placed& placed, UsdTimeCode time, std::vector<Placed>& all) {
  const UsdGeomPointInstancer instancer(placed.prim);
  if (placed.instancers.size() == kDeepestInstancers ||
      std::ranges::count(placed.instancers, placed.prim) > 0)
    refuse(placed.prim, fmt::format("instances itself, or nests over {} deep", kDeepestInstancers));
  const auto choices = value_of<VtIntArray>(instancer.GetProtoIndicesAttr(), time);
  if (choices.empty()) return;
  SdfPathVector paths;
  instancer.GetPrototypesRel().GetTargets(&paths);
  // Velocities would carry the instances all the way back to the earliest time.
  UsdTimeCode moment = time;
  if (std::vector<double> keys; time.IsEarliestTime()) {
    instancer.GetPositionsAttr().GetTimeSamples(&keys);
    if (!keys.empty()) moment = keys.front();
  }
  VtMatrix4dArray places;
  if (!instancer.ComputeInstanceTransformsAtTime(&places, moment, moment,
                                                 UsdGeomPointInstancer::IncludeProtoXform,
                                                 UsdGeomPointInstancer::IgnoreMask) ||
      places.size() != choices.size())
    refuse(placed.prim, "has positions, prototypes and protoIndices that disagree");
  const std::vector<bool> is_shown = instancer.ComputeMaskAtTime(time);

  std::vector<std::vector<Placed>> prototypes(paths.size());
  std::vector<Eigen::Affine3d> to_prototype(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    Placed prototype{placed.prim.GetStage()->GetPrimAtPath(paths[i]), Eigen::Affine3d::Identity(),
                     placed.instancers};
    if (!prototype.prim) refuse(placed.prim, "lacks its prototype " + paths[i].GetString());
    prototype.instancers.push_back(placed.prim);
    add_visible(prototype, time, prototypes[i]);
    to_prototype[i] = world_transform(prototype.prim, time).inverse();
  }
  const Eigen::Affine3d outer = placed.instance * world_transform(placed.prim, time);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (i < is_shown.size() && !is_shown[i]) continue;
    for (const Placed& inner : prototypes.at(choices[i])) {
      if (all.size() >= kMostPlacedPrims)
        refuse(placed.prim, fmt::format("makes over {} instances", kMostPlacedPrims));
      all.push_back({inner.prim,
                     outer * to_affine(places[i]) * to_prototype[choices[i]] * inner.instance,
                     inner.instancers});
    }
  }
}

void add_visible(const Placed& top, UsdTimeCode time, std::vector<Placed>& all) {
  // Prototypes are often kept under an "over", so that only their instances show.
  const auto wanted = top.prim.IsDefined() && !top.prim.IsAbstract()
                          ? Usd_PrimFlagsPredicate(UsdPrimDefaultPredicate)
                          : Usd_PrimFlagsPredicate(UsdPrimIsActive && UsdPrimHasDefiningSpecifier);
  const UsdPrimRange range(top.prim, UsdTraverseInstanceProxies(wanted));
  for (auto prim = range.begin(); prim != range.end(); ++prim) {
    if (*prim != top.prim && is_invisible(*prim, time)) {
      prim.PruneChildren();
    } else if (prim->IsA<UsdGeomPointInstancer>()) {
      if (!is_stand_in(*prim, top.prim))
        add_instances({*prim, top.instance, top.instancers}, time, all);
      prim.PruneChildren();
    } else if (prim->IsA<UsdGeomGprim>() && !is_stand_in(*prim, top.prim)) {
      if (all.size() >= kMostPlacedPrims)
        refuse(top.prim, fmt::format("has over {} prims", kMostPlacedPrims));
      all.push_back({*prim, top.instance, top.instancers});
    }
  }
}

/// OpenUSD reads a package from its front, and would not miss its end.
void require_whole_package(std::ifstream& file, std::uintmax_t size) {
  // The closing record, and the longest comment that may follow it.
  constexpr std::uintmax_t kRecord = 22;
  std::string tail(std::min(size, kRecord + 0xFFFF), ' ');
  file.seekg(-std::ssize(tail), std::ios::end).read(tail.data(), std::ssize(tail));
  const std::size_t record = tail.rfind("PK\5\6");
  if (record == std::string::npos || record + kRecord > tail.size())
    throw InputError("it is a package that is cut off. Copy or export it again.");
}

UsdStageRefPtr open_stage(const std::string& path) {
  const TfErrorMark mark;
  UsdStageRefPtr stage = UsdStage::Open(open_layer(path));
  require_undamaged(mark);
  return stage;
}

/// Lets a MaterialX file pass, since it holds no geometry.
void require_harmless(const PcpErrorBase& error) {
  std::string asset;
  bool is_found = false;
  if (const auto* arc = dynamic_cast<const PcpErrorInvalidAssetPathBase*>(&error)) {
    asset = arc->assetPath;
    is_found = !ArGetResolver()
                    .Resolve(SdfComputeAssetPathRelativeToLayer(arc->sourceLayer, asset))
                    .empty();
  } else if (const auto* sublayer = dynamic_cast<const PcpErrorInvalidSublayerPath*>(&error)) {
    asset = sublayer->sublayerPath;
    is_found = !ArGetResolver()
                    .Resolve(SdfComputeAssetPathRelativeToLayer(sublayer->layer, asset))
                    .empty();
  }
  if (formats::lower_case(SdfFileFormat::GetFileExtension(asset)) == "mtlx") return;
  if (is_found && !SdfFileFormat::FindByExtension(asset)) {
    throw InputError(
        fmt::format("it refers to {}, which this OpenUSD cannot read. Flatten it to USD.", asset));
  }
  throw InputError(fmt::format(
      "a part of it is missing or damaged ({}). Restore it, or choose a prim that is whole.",
      TfStringReplace(TfStringTrim(error.ToString()), "\n", " ")));
}

[[noreturn]] void refuse_prim_path(const UsdStageRefPtr& stage, const std::string& prim) {
  std::vector<std::string> paths;
  for (const UsdPrim& other : stage->Traverse(UsdTraverseInstanceProxies())) {
    if (other.IsA<UsdGeomBoundable>()) paths.push_back(other.GetPath().GetString());
    if (paths.size() == 12) break;
  }
  throw InputError(fmt::format("there is no prim {}. Choose one that it has, such as: {}.", prim,
                               fmt::join(paths, ", ")));
}

}  // namespace

Axes standard_axes(bool is_z_up) { return is_z_up ? Axes{Vec3::UnitZ(), -Vec3::UnitY()} : Axes{}; }

SdfLayerRefPtr open_layer(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    throw InputError(fmt::format("it cannot be read ({}). Check its path and permissions.",
                                 error ? error.message() : std::strerror(errno)));
  }
  if (size == 0) throw InputError("it is empty. Export it again.");
  const TfErrorMark mark;
  const std::string whole_path = std::filesystem::absolute(path);
  SdfLayerRefPtr layer;
  // OpenUSD refuses a byte-order mark, which editors add.
  if (std::string text(3, ' '); file.read(text.data(), 3) && text == "\xEF\xBB\xBF") {
    std::getline(file, text, '\0');
    layer = SdfLayer::New(SdfFileFormat::FindById(TfToken("usda")), whole_path);
    if (layer) layer->ImportFromString(text);
  } else {
    if (text.starts_with("PK")) require_whole_package(file, size);
    layer = SdfLayer::FindOrOpen(whole_path);
  }
  require_undamaged(mark);
  if (!layer) throw InputError("it is damaged, cut off or not USD. Export it again.");
  return layer;
}

std::vector<double> declared_range(const SdfLayerHandle& layer) {
  if (!layer->HasStartTimeCode() || !layer->HasEndTimeCode() ||
      !std::isfinite(layer->GetEndTimeCode() - layer->GetStartTimeCode()))
    return {};
  return {layer->GetStartTimeCode(), layer->GetEndTimeCode()};
}

Eigen::Affine3d world_transform(const UsdPrim& prim, UsdTimeCode time) {
  return to_affine(UsdGeomXformCache(time).GetLocalToWorldTransform(prim));
}

std::string original_name(const UsdPrim& prim) {
  return prim.GetCustomDataByKey(TfToken(kOriginalName))
      .GetWithDefault<std::string>(prim.GetName());
}

std::vector<UsdGeomSubset> face_subsets(const UsdPrim& prim) {
  if (!prim.IsA<UsdGeomMesh>()) return {};
  return UsdGeomSubset::GetGeomSubsets(UsdGeomImageable(prim), UsdGeomTokens->face);
}

void require_shown_as_itself(const UsdPrim& prim) {
  bool is_prototype = !prim.IsDefined() || prim.IsAbstract();
  for (UsdPrim above = prim.GetParent(); above; above = above.GetParent())
    is_prototype = is_prototype || above.IsA<UsdGeomPointInstancer>();
  if (is_prototype) throw Unfit(prim.GetPath().GetString() + " is only a prototype");
}

Scene::Scene(const std::string& path, const std::string& prim) : Scene(open_stage(path), prim) {}

Scene::Scene(UsdStageRefPtr stage, const std::string& prim) : stage_(std::move(stage)) {
  const std::string wanted = prim.starts_with('/') ? prim : '/' + prim;
  const SdfPath place = SdfPath::IsValidPathString(wanted) ? SdfPath(wanted) : SdfPath();
  for (const PcpErrorBasePtr& error : stage_->GetCompositionErrors()) {
    const SdfPath& site = error->rootSite.path;
    if (site.HasPrefix(place) || place.HasPrefix(site)) require_harmless(*error);
  }
  if (place.IsAbsoluteRootOrPrimPath()) root_ = stage_->GetPrimAtPath(place);
  if (!root_) refuse_prim_path(stage_, wanted);
  const double unit = meters_per_unit();
  if (!(unit > 1e-30 && unit < 1e30 && frames_per_second() > 0 && frames_per_second() < 1e30 &&
        std::isfinite(stage_->GetStartTimeCode()))) {
    throw InputError(
        "its metersPerUnit and timeCodesPerSecond must be positive, and its start finite. Set "
        "them, and export again.");
  }
}

UsdStageRefPtr Scene::open_beside(const SdfLayerHandle& layer) const {
  UsdStageRefPtr stage = UsdStage::Open(layer, stage_->GetPathResolverContext());
  if (stage->GetCompositionErrors().size() > stage_->GetCompositionErrors().size())
    throw Unfit("the input's layers are not found from another place");
  return stage;
}

UsdTimeCode Scene::start() const {
  return stage_->HasAuthoredMetadata(SdfFieldKeys->StartTimeCode) ? stage_->GetStartTimeCode()
                                                                  : UsdTimeCode::EarliestTime();
}

double Scene::frames_per_second() const { return stage_->GetTimeCodesPerSecond(); }

double Scene::meters_per_unit() const { return UsdGeomGetStageMetersPerUnit(stage_); }

Axes Scene::axes() const {
  const TfToken up_axis = UsdGeomGetStageUpAxis(stage_);
  if (up_axis != UsdGeomTokens->y && up_axis != UsdGeomTokens->z)
    warn(fmt::format("its upAxis, \"{}\", is neither Y nor Z, so Y is used.", up_axis.GetString()));
  Axes axes = standard_axes(up_axis == UsdGeomTokens->z);
  const VtDictionary notes = stage_->GetRootLayer()->GetCustomLayerData();
  if (VtDictionaryIsHolding<GfVec3d>(notes, kUpKey) &&
      VtDictionaryIsHolding<GfVec3d>(notes, kForwardKey)) {
    axes.up = Vec3::Map(VtDictionaryGet<GfVec3d>(notes, kUpKey).data());
    axes.forward = Vec3::Map(VtDictionaryGet<GfVec3d>(notes, kForwardKey).data());
  }
  return axes;
}

void Scene::describe(Geometry& geometry) const {
  geometry.axes = axes();
  const auto unit = static_cast<float>(meters_per_unit());
  geometry.set_attribute({kUnitAttribute, Domain::kConstant, 1, Floats{unit}});
}

std::vector<Placed> Scene::visible(UsdTimeCode time) const {
  std::vector<Placed> all;
  add_visible({root_}, time, all);
  return all;
}

UsdShadeMaterial Scene::bound_material(const UsdPrim& prim) const {
  const auto bound = [&](Bindings& known, const TfToken& purpose) {
    return UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(&known.at_prims,
                                                                 &known.collections, purpose);
  };
  const UsdShadeMaterial preview = bound(preview_bindings_, UsdShadeTokens->preview);
  return preview ? preview : bound(full_bindings_, UsdShadeTokens->full);
}

std::string Scene::material_label(const UsdPrim& prim) const {
  const UsdPrim material = bound_material(prim).GetPrim();
  if (!material) {
    // It may be in a MaterialX file, which is not opened.
    SdfPathVector targets;
    if (const UsdRelationship binding = prim.GetRelationship(UsdShadeTokens->materialBinding))
      binding.GetTargets(&targets);
    return targets.empty() ? "" : targets.front().GetName();
  }
  // The numbers must not depend on which kind or which frame is read.
  if (!std::exchange(has_named_materials_, true)) {
    std::set<SdfPath> seen;
    for (const Placed& placed : visible(start())) {
      if (!seen.insert(placed.prim.GetPath()).second) continue;
      std::ignore = material_label(placed.prim);
      for (const UsdGeomSubset& subset : face_subsets(placed.prim))
        std::ignore = material_label(subset.GetPrim());
    }
  }
  const UsdPrim shared = material.IsInstanceProxy() ? material.GetPrimInPrototype() : material;
  const auto [entry, is_new] = material_labels_.try_emplace(shared.GetPath());
  if (is_new) entry->second = unique_name(original_name(material), material_names_);
  return entry->second;
}

}  // namespace sinew::usd
