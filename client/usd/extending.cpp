#include "client/usd/extending.h"

#include "client/usd/messages.h"
#include "client/usd/provenance.h"
#include "client/usd/scene_reader.h"
#include "client/usd/velocities.h"
#include "client/usd/write_back.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

[[noreturn]] void refuse_extension(const std::string& difference) {
  throw InputError(fmt::format(
      "it holds other frames, and the new ones cannot join them, since they differ in {}. Choose "
      "another name, or delete it.",
      difference));
}

/// A still that was written back is a whole asset, so its frame is written again, to `draft`, as a
/// layer over the asset that it came from. `home` is the file that it is to be a part of.
SdfLayerRefPtr open_part(const formats::UsdPart& part, const std::string& home,
                         const std::string& draft) {
  SdfLayerRefPtr layer = open_layer(part.path);
  Bundle bundle(home, draft);
  std::optional<Provenance> made = provenance_of(layer, bundle);
  if (!made || made->options.is_animated) return layer;
  const SdfLayerRefPtr anchor = draft.ends_with(".usdz") ? layer : open_layer(home);
  const Scene still(UsdStage::Open(Bundle(home, draft).take(layer, anchor)), made->origin.prim);
  made->options.is_animated = true;
  try {
    WriteBack writer(made->origin, made->options, made->kind, bundle);
    writer.add(part.still_time, read_samples(still, {.preferred = made->kind}).samples.front());
    bundle.save(writer.finish());
  } catch (const Unfit&) {
    refuse_extension("their input");
  }
  return open_layer(draft);
}

/// A layer of StageWriter's, in which a value that never changes is a default.
struct ShotLayer {
  ShotLayer(const formats::UsdPart& part, const std::string& home, const std::string& draft)
      : layer(open_part(part, home, draft)), times(layer->ListAllTimeSamples()) {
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
  if (is_derived(joined, path)) return;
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
  const auto unsampled_value = [&](const ShotLayer& part) -> std::optional<VtValue> {
    if (part.layer->GetNumTimeSamplesForPath(path) > 0) return std::nullopt;
    return part.layer->GetField(path, SdfFieldKeys->Default);
  };
  // Such as a shader's connection, or a block on the asset's own value.
  if (const auto value = unsampled_value(shot);
      value && value == unsampled_value(added) && !is_always_sampled(path))
    return;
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
  const std::string extension = std::filesystem::path(output).extension();
  const ShotLayer old(shot, shot.path, output + ".old" + extension);
  const ShotLayer young(added, shot.path, output + ".young" + extension);
  if (old.prims != young.prims) refuse_extension("their prims");
  require_same_fields(
      old, young, SdfPath::AbsoluteRootPath(),
      {UsdGeomTokens->upAxis, UsdGeomTokens->metersPerUnit, SdfFieldKeys->TimeCodesPerSecond,
       SdfFieldKeys->SubLayers, SdfFieldKeys->SubLayerOffsets});
  const SdfLayerRefPtr joined = SdfLayer::CreateAnonymous();
  joined->TransferContent(old.layer);
  std::set<SdfPath> attributes = old.attributes;
  attributes.insert(young.attributes.begin(), young.attributes.end());
  for (const SdfPath& path : attributes) join_attribute(old, young, path, joined);
  joined->SetStartTimeCode(std::min(*old.times.begin(), *young.times.begin()));
  joined->SetEndTimeCode(std::max(*old.times.rbegin(), *young.times.rbegin()));
  derive_velocities(joined);
  // Its paths are right for where it is going, but a package must be given its members again.
  Bundle bundle(shot.path, output);
  bundle.save(extension == ".usdz" ? bundle.take(joined, old.layer) : joined);
}

}  // namespace sinew::usd
