#include "client/usd/stitching.h"

#include <filesystem>
#include <map>

#include "client/usd/provenance.h"
#include "client/usd/scene.h"
#include "client/usd/stage_writer.h"
#include "client/usd/velocities.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

/// An asset may have clips of its own, in the default set.
constexpr const char* kCacheClipSet = "sinew";
/// The stitched layer is in memory whole, so the velocities of a long shot are left out.
constexpr std::size_t kMostStitchedVelocities = std::size_t{1} << 24;

SdfLayerRefPtr open_frame(const std::string& path, const Bundle& bundle) {
  try {
    SdfLayerRefPtr frame = open_layer(path);
    if (frame->HasStartTimeCode() &&
        (frame->HasSpec(SdfPath(kRootPrim)) || provenance_of(frame, bundle)))
      return frame;
    throw InputError("it is not a frame of a sequence that Sinew wrote. Bake it again.");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

class Stitcher {
 public:
  explicit Stitcher(Bundle& bundle) : bundle_(bundle) {}

  void add(const std::string& file) {
    const SdfLayerRefPtr frame = bundle_.take(open_frame(file, bundle_));
    const SdfPath& top = SdfPath::AbsoluteRootPath();
    if (assets_.empty()) {
      is_cache_ = provenance_of(frame, bundle_).has_value();
      for (const TfToken& key : frame->ListFields(top)) {
        if (key != SdfChildrenKeys->PrimChildren)
          layer_->SetField(top, key, frame->GetField(top, key));
      }
    }
    if (is_cache_ != provenance_of(frame, bundle_).has_value()) {
      throw InputError(
          file +
          ": some frames are layers over their input, and others are not. Leave --stitch out.");
    }
    layer_->SetEndTimeCode(frame->GetEndTimeCode());
    std::set<SdfPath> paths;  // Sorted, parents come first.
    frame->Traverse(top, [&](const SdfPath& path) { paths.insert(path); });
    for (const SdfPath& path : paths) {
      declare(frame, path, file);
      if (is_derived(frame, path)) borrow_points(frame, path.GetPrimPath());
    }
    active_.emplace_back(frame->GetStartTimeCode(), static_cast<double>(assets_.size()));
    assets_.emplace_back(bundle_.path_to(file));
  }

  SdfLayerRefPtr finish() {
    if (borrowed_count_ <= kMostStitchedVelocities) derive_velocities(layer_);
    for (const SdfPath& path : borrowed_) layer_->EraseField(path, SdfFieldKeys->TimeSamples);
    hide_absent_objects();
    for (const SdfPrimSpecHandle& prim : layer_->GetRootPrims()) {
      const VtDictionary clips{
          {UsdClipsAPIInfoKeys->assetPaths, VtValue(assets_)},
          {UsdClipsAPIInfoKeys->primPath, VtValue(prim->GetPath().GetString())},
          {UsdClipsAPIInfoKeys->active, VtValue(active_)}};
      const std::string set = is_cache_ ? kCacheClipSet : UsdClipsAPISetNames->default_.GetString();
      layer_->SetField(prim->GetPath(), UsdTokens->clips, VtDictionary{{set, VtValue(clips)}});
    }
    return layer_;
  }

 private:
  /// Clips give only samples, so the prims, their metadata and their defaults must be in the layer.
  void declare(const SdfLayerHandle& frame, const SdfPath& path, const std::string& file) {
    const auto is_not_sampled = [](SdfSpecType, const TfToken& field, auto&&...) {
      return field != SdfFieldKeys->TimeSamples;
    };
    if (!layer_->HasSpec(path))
      SdfCopySpec(frame, path, layer_, path, is_not_sampled, [](auto&&...) { return true; });
    if (!path.IsPrimPath()) return;
    const auto type = frame->GetFieldAs<TfToken>(path, SdfFieldKeys->TypeName);
    if (type != layer_->GetFieldAs<TfToken>(path, SdfFieldKeys->TypeName)) {
      throw InputError(fmt::format(
          "{}: its {} is not of the type that it has in earlier frames. Leave --stitch out.", file,
          path.GetString()));
    }
    if (type == "Mesh") meshes_[path].insert(frame->GetStartTimeCode());
  }

  /// A frame has no neighbours to take its velocities from, so they go into this layer.
  void borrow_points(const SdfLayerHandle& frame, const SdfPath& prim) {
    for (const char* name : {"points", "xformOp:translate"}) {
      const SdfPath path = prim.AppendProperty(TfToken(name));
      for (const double time : frame->ListTimeSamplesForPath(path)) {
        VtValue value;
        frame->QueryTimeSample(path, time, &value);
        borrowed_count_ += value.GetArraySize();
        if (borrowed_count_ > kMostStitchedVelocities) return;
        // A copy, since an array that is read from a file keeps that file mapped.
        if (value.IsHolding<VtVec3fArray>())
          value = to_array<GfVec3f>(to_points(value.UncheckedGet<VtVec3fArray>()));
        layer_->SetTimeSample(path, time, value);
        borrowed_.insert(path);
      }
    }
  }

  void hide_absent_objects() {
    for (const auto& [path, starts] : meshes_) {
      if (starts.size() == active_.size()) continue;
      const SdfPath visibility = path.AppendProperty(UsdGeomTokens->visibility);
      SdfJustCreatePrimAttributeInLayer(layer_, visibility, SdfValueTypeNames->Token);
      for (const GfVec2d& clip : std::as_const(active_))
        layer_->SetTimeSample(
            visibility, clip[0],
            starts.contains(clip[0]) ? UsdGeomTokens->inherited : UsdGeomTokens->invisible);
    }
  }

  Bundle& bundle_;
  SdfLayerRefPtr layer_ = SdfLayer::CreateAnonymous();
  VtArray<SdfAssetPath> assets_;
  VtVec2dArray active_;
  bool is_cache_ = false;
  std::map<SdfPath, std::set<double>> meshes_;  // With the starts of the frames that have each.
  std::set<SdfPath> borrowed_;
  std::size_t borrowed_count_ = 0;
};

VtDictionary stitched_clips(const SdfLayerHandle& layer) {
  for (const SdfPrimSpecHandle& prim : layer->GetRootPrims()) {
    const auto sets = layer->GetFieldAs<VtDictionary>(prim->GetPath(), UsdTokens->clips);
    const std::string usual = prim->GetPath() == SdfPath(kRootPrim) ? "default" : kCacheClipSet;
    for (const std::string& set : {std::string(kCacheClipSet), usual}) {
      if (VtDictionaryIsHolding<VtDictionary>(sets, set))
        return VtDictionaryGet<VtDictionary>(sets, set);
    }
  }
  return {};
}

}  // namespace

void stitch(const std::string& path, const std::string& output,
            const std::vector<std::string>& frames) {
  if (frames.empty()) throw InputError("there are no frames to stitch. Bake some first.");
  if (output.ends_with(".usdz"))
    throw InputError("a package cannot refer to frames outside it. Stitch to .usda or .usdc.");
  Bundle bundle(path, output);
  bundle.leave_packages_closed();
  std::map<double, std::string> by_start;
  for (const std::string& file : frames) {
    const double start = open_frame(file, bundle)->GetStartTimeCode();
    if (const auto [other, is_new] = by_start.emplace(start, file); !is_new) {
      throw InputError(fmt::format("{} and {} both start at frame {}. Leave one out.",
                                   other->second, file, start));
    }
  }
  Stitcher stitcher(bundle);
  for (const auto& [start, file] : by_start) stitcher.add(file);
  bundle.save(stitcher.finish());
}

formats::UsdShot read_shot(const std::string& path) {
  const SdfLayerRefPtr layer = open_layer(path);
  const VtDictionary clips = stitched_clips(layer);
  const auto assets = VtDictionaryGet<VtArray<SdfAssetPath>>(clips, UsdClipsAPIInfoKeys->assetPaths,
                                                             VtDefault = VtArray<SdfAssetPath>());
  formats::UsdShot shot;
  for (const GfVec2d& active : VtDictionaryGet<VtVec2dArray>(clips, UsdClipsAPIInfoKeys->active,
                                                             VtDefault = VtVec2dArray())) {
    if (!(active[1] >= 0 && active[1] < static_cast<double>(assets.size()))) continue;
    shot.times.push_back(active[0]);
    shot.clips.push_back(std::filesystem::path(path).parent_path() /
                         assets[static_cast<std::size_t>(active[1])].GetAssetPath());
  }
  // The samples of a still that was written back are its asset's, and are no frames of a shot.
  const std::optional<Provenance> made = provenance_of(layer, Bundle(path, {}));
  if (shot.clips.empty() && (!made || made->options.is_animated))
    std::ranges::copy(layer->ListAllTimeSamples(), std::back_inserter(shot.times));
  return shot;
}

}  // namespace sinew::usd
