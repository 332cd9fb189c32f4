#include "client/usd/provenance.h"

#include "client/usd/editing.h"

namespace sinew::usd {
namespace {

constexpr const char* kProvenanceKey = "sinewWriteBack";

}  // namespace

void note_provenance(const SdfLayerHandle& layer, const formats::UsdOrigin& origin,
                     const formats::UsdStage& options, Kind kind, const Bundle& bundle) {
  VtDictionary notes = layer->GetCustomLayerData();
  notes[kProvenanceKey] = VtDictionary{{"input", VtValue(bundle.path_to(origin.path))},
                                       {"prim", VtValue(origin.prim)},
                                       {"parts", VtValue(origin.parts)},
                                       {"kind", VtValue(static_cast<int>(kind))},
                                       {"isPosed", VtValue(origin.is_posed)},
                                       {"isShot", VtValue(options.is_animated)},
                                       {"placing", VtValue(to_matrix(to_affine(origin.placing)))},
                                       {"frameOffset", VtValue(origin.frame_offset)},
                                       {"framesPerSecond", VtValue(options.frames_per_second)}};
  layer->SetCustomLayerData(notes);
}

std::optional<Provenance> provenance_of(const SdfLayerHandle& layer, const Bundle& bundle) {
  const VtDictionary notes = layer->GetCustomLayerData();
  if (!VtDictionaryIsHolding<VtDictionary>(notes, kProvenanceKey)) return std::nullopt;
  const auto& own = VtDictionaryGet<VtDictionary>(notes, kProvenanceKey);
  const auto get = [&]<class Value>(const char* key, const Value& fallback) {
    return VtDictionaryGet<Value>(own, key, VtDefault = fallback);
  };
  const Eigen::Affine3d placing = to_affine(get("placing", GfMatrix4d(1)));
  const double scale = placing.linear().col(0).norm();
  return Provenance{
      {.path = (bundle.folder() / get("input", std::string())).lexically_normal(),
       .prim = get("prim", std::string()),
       .parts = get("parts", std::string()),
       .placing = {placing.linear() / scale, scale, placing.translation()},
       .is_posed = get("isPosed", false),
       .frame_offset = get("frameOffset", 0.0)},
      {get("framesPerSecond", 24.0),
       layer->GetFieldAs<double>(SdfPath::AbsoluteRootPath(), UsdGeomTokens->metersPerUnit, 1),
       get("isShot", false)},
      static_cast<Kind>(std::clamp(get("kind", 0), 0, 2))};
}

}  // namespace sinew::usd
