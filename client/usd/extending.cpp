#include "client/usd/extending.h"

#include "client/usd/scene.h"
#include "client/usd/stage_writer.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

[[noreturn]] void refuse_extension(const std::string& difference) {
  throw InputError(fmt::format(
      "it holds other frames, and the new ones cannot join them, since they differ in {}. Choose "
      "another name, or delete it.",
      difference));
}

/// A layer of StageWriter's, in which a value that never changes is a default.
struct ShotLayer {
  explicit ShotLayer(const formats::UsdPart& part)
      : layer(open_layer(part.path)), times(layer->ListAllTimeSamples()) {
    if (times.empty()) times = {part.still_time};
    layer->Traverse(SdfPath::AbsoluteRootPath(), [&](const SdfPath& path) {
      if (path.IsPrimPath()) prims[path] = layer->GetField(path, SdfFieldKeys->TypeName);
      if (layer->GetSpecType(path) == SdfSpecTypeAttribute) attributes.insert(path);
    });
  }

  /// In each of its frames. Where it has none, it is blocked.
  void add_values(const SdfPath& attribute, SdfTimeSampleMap& samples) const {
    VtValue constant = layer->GetField(attribute, SdfFieldKeys->Default);
    if (constant.IsEmpty()) constant = SdfValueBlock();
    for (const double time : times) {
      if (!layer->QueryTimeSample(attribute, time, &samples[time])) samples[time] = constant;
    }
  }

  SdfLayerRefPtr layer;
  std::set<double> times;
  std::map<SdfPath, VtValue> prims;  // With their types.
  std::set<SdfPath> attributes;
};

void require_same_fields(const ShotLayer& shot, const ShotLayer& added, const SdfPath& path,
                         const std::vector<TfToken>& keys) {
  for (const TfToken& key : keys) {
    if (shot.layer->GetField(path, key) == added.layer->GetField(path, key)) continue;
    refuse_extension(path.IsAbsoluteRootPath()
                         ? key.GetString()
                         : fmt::format("the {} of {}", key.GetString(), path.GetString()));
  }
}

void join_attribute(const ShotLayer& shot, const ShotLayer& added, const SdfPath& path,
                    const SdfLayerHandle& joined) {
  const bool is_shared = shot.attributes.contains(path) && added.attributes.contains(path);
  if (is_shared) {
    require_same_fields(
        shot, added, path,
        {SdfFieldKeys->TypeName, UsdGeomTokens->interpolation, UsdGeomTokens->elementSize});
  }
  if (!joined->HasSpec(path)) SdfCopySpec(added.layer, path, joined, path);
  if (joined->GetAttributeAtPath(path)->GetVariability() == SdfVariabilityUniform) {
    const TfToken& name = path.GetNameToken();
    if (name != UsdSkelTokens->bindTransforms && name != UsdSkelTokens->restTransforms) {
      require_same_fields(shot, added, path, {SdfFieldKeys->Default});
    } else if (*added.times.begin() <= *shot.times.begin()) {
      // A skeleton's rest is its first frame.
      joined->SetField(path, SdfFieldKeys->Default,
                       added.layer->GetField(path, SdfFieldKeys->Default));
    }
    return;
  }
  SdfTimeSampleMap samples;
  shot.add_values(path, samples);
  added.add_values(path, samples);
  const VtValue first = samples.begin()->second;
  const bool is_constant =
      !is_always_sampled(path) && !first.IsHolding<SdfValueBlock>() &&
      std::ranges::all_of(samples, [&](const auto& sample) { return sample.second == first; });
  joined->EraseField(path, is_constant ? SdfFieldKeys->TimeSamples : SdfFieldKeys->Default);
  if (is_constant) {
    joined->SetField(path, SdfFieldKeys->Default, first);
  } else {
    joined->SetField(path, SdfFieldKeys->TimeSamples, samples);
  }
}

}  // namespace

void extend_shot(const formats::UsdPart& shot, const formats::UsdPart& added,
                 const std::string& output) {
  const ShotLayer old(shot);
  const ShotLayer young(added);
  if (old.prims != young.prims) refuse_extension("their prims");
  require_same_fields(
      old, young, SdfPath::AbsoluteRootPath(),
      {UsdGeomTokens->upAxis, UsdGeomTokens->metersPerUnit, SdfFieldKeys->TimeCodesPerSecond});
  const SdfLayerRefPtr joined = SdfLayer::CreateAnonymous();
  joined->TransferContent(old.layer);
  std::set<SdfPath> attributes = old.attributes;
  attributes.insert(young.attributes.begin(), young.attributes.end());
  for (const SdfPath& path : attributes) join_attribute(old, young, path, joined);
  joined->SetStartTimeCode(std::min(*old.times.begin(), *young.times.begin()));
  joined->SetEndTimeCode(std::max(*old.times.rbegin(), *young.times.rbegin()));
  save_layer(joined, output);
}

}  // namespace sinew::usd
