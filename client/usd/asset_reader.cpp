#include "client/usd/asset_reader.h"

#include "client/usd/character_reader.h"
#include "client/usd/material_reader.h"
#include "client/usd/motion_reader.h"
#include "client/usd/primvar_reader.h"
#include "client/usd/shape_reader.h"
#include "client/usd/skin.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

/// What a mesh, curves or points have that reading leaves behind.
void note_shape(const UsdPrim& prim, Extras& extras) {
  const std::string name = prim.GetName();
  for (const UsdAttribute& attribute : prim.GetAuthoredAttributes()) {
    const std::string own = attribute.GetName();
    if (attribute.IsCustom() && !own.starts_with("primvars:") && !own.starts_with("groom_") &&
        !own.starts_with("xformOp:") && !own.starts_with("skel:"))
      extras["custom attributes"].insert(own);
  }
  const UsdGeomMesh mesh(prim);
  if (!mesh) return;
  for (const auto& [primvar, number] : uv_sets_of(prim)) {
    if (primvar != "st" && primvar != uv_name(number)) extras["names of UV sets"].insert(primvar);
  }
  if (!value_of<VtIntArray>(mesh.GetHoleIndicesAttr(), UsdTimeCode::EarliestTime()).empty())
    extras["faces that are holes"].insert(name);
  const auto is_not = [](const UsdAttribute& rule, const TfToken& usual) {
    return value_of<TfToken>(rule) != usual;
  };
  if (is_not(mesh.GetSubdivisionSchemeAttr(), UsdGeomTokens->none) &&
      (is_not(mesh.GetInterpolateBoundaryAttr(), UsdGeomTokens->edgeAndCorner) ||
       is_not(mesh.GetFaceVaryingLinearInterpolationAttr(), UsdGeomTokens->cornersPlus1)))
    extras["subdivision boundary rules"].insert(name);
}

/// Empty for a prim that only holds others, or belongs to its parent.
std::string sort_of(const UsdPrim& prim) {
  const std::string type = prim.GetTypeName();
  if (type.empty() || prim.IsA<UsdGeomXform>() || prim.IsA<UsdGeomScope>() ||
      prim.IsA<UsdSkelRoot>() || prim.IsA<UsdGeomPointInstancer>() || prim.IsA<UsdSkelBlendShape>())
    return {};
  if (const UsdGeomSubset subset{prim}) {
    const bool is_read = value_of<TfToken>(subset.GetElementTypeAttr()) == UsdGeomTokens->face;
    return is_read ? "" : "subsets of points or edges";
  }
  if (prim.IsA<UsdGeomGprim>()) return "hidden, proxy and guide prims";
  if (prim.IsA<UsdShadeMaterial>()) return "unused materials";
  if (prim.IsA<UsdSkelSkeleton>()) return "unused skeletons";
  if (prim.IsA<UsdSkelAnimation>()) return "unused animations";
  if (type == "Camera") return "cameras";
  return TfStringContains(type, "Light") ? "lights" : type + " prims";
}

class AssetReader {
 public:
  explicit AssetReader(const Scene& scene) : scene_(scene) {}

  formats::Asset read() {
    bool is_rigged = false;
    for (const Placed& placed : scene_.visible(scene_.start())) {
      const UsdPrim& prim = placed.prim;
      if (!taken_.insert(prim.GetPath()).second || !kind_of(prim)) continue;
      note_shape(prim, extras_);
      bool has_material = add_material(prim, prim);
      for (const UsdGeomSubset& subset : face_subsets(prim))
        has_material = add_material(subset.GetPrim(), prim) || has_material;
      if (!has_material && is_double_sided(prim)) extras_["doubleSided"].insert(prim.GetName());
      is_rigged = is_rigged || (kind_of(prim) == Kind::kMesh && skins_.find(prim) != nullptr);
    }
    if (is_rigged) add_rig();
    note_the_rest();
    note_motion(scene_, extras_);
    for (const auto& [sort, names] : extras_)
      asset_.extras.push_back({sort, {names.begin(), names.end()}});
    return std::move(asset_);
  }

 private:
  static bool is_double_sided(const UsdPrim& prim) {
    return value_of<bool>(UsdGeomGprim(prim).GetDoubleSidedAttr());
  }

  bool add_material(const UsdPrim& bound, const UsdPrim& user) {
    const UsdShadeMaterial material = scene_.bound_material(bound);
    if (!material) return false;
    taken_.insert(material.GetPath());
    const std::string name = scene_.material_label(bound);
    const auto [entry, is_new] = materials_.emplace(name, asset_.materials.size());
    if (is_new) asset_.materials.push_back(read_material(material, name, user, images_, extras_));
    if (is_double_sided(user)) asset_.materials[entry->second].is_double_sided = true;
    return true;
  }

  /// A rig that Sinew cannot play does not stop the poses that OpenUSD gives from being read.
  void add_rig() {
    try {
      formats::TimedCharacter rig = read_character(scene_, &extras_);
      rig.character.source = "its rig";
      validate(rig.character);
      std::set<std::string> clips;
      for (const PlacedSkeleton& skeleton : skins_.skeletons_in(scene_)) {
        taken_.insert(skeleton.prim.GetPath());
        if (const UsdPrim clip = skeleton.animation()) {
          taken_.insert(clip.GetPath());
          clips.insert(original_name(clip));
        }
      }
      if (clips.size() == 1 && !rig.character.channels.empty())
        asset_.clips.push_back({*clips.begin(), rig.character.channels});
      asset_.rig = std::move(rig);
      asset_.still_seconds = 0;
    } catch (const InputError& error) {
      extras_["faulty rig"].insert(error.what());
    }
  }

  void note_the_rest() {
    const UsdPrimRange range(scene_.root(), UsdTraverseInstanceProxies());
    for (auto prim = range.begin(); prim != range.end(); ++prim) {
      if (prim->IsPseudoRoot()) continue;
      for (const std::string& set : prim->GetVariantSets().GetNames())
        extras_["variant sets"].insert(set);
      if (prim->IsA<UsdShadeNodeGraph>()) prim.PruneChildren();
      // What is hidden only at times is read in the frames that show it.
      const UsdGeomImageable imageable(*prim);
      if (imageable && imageable.GetVisibilityAttr().ValueMightBeTimeVarying()) {
        for (const UsdPrim& below : UsdPrimRange(*prim, UsdTraverseInstanceProxies())) {
          if (kind_of(below)) taken_.insert(below.GetPath());
        }
      }
      if (taken_.contains(prim->GetPath())) continue;
      if (const std::string sort = sort_of(*prim); !sort.empty())
        extras_[sort].insert(prim->GetName());
    }
  }

  const Scene& scene_;
  Skins skins_;
  formats::Asset asset_;
  Images images_;
  Extras extras_;
  std::set<SdfPath> taken_;
  std::map<std::string, std::size_t> materials_;
};

}  // namespace

formats::Asset read_asset(const Scene& scene) { return AssetReader(scene).read(); }

}  // namespace sinew::usd
