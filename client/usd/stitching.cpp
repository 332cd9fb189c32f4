#include "client/usd/stitching.h"

#include <filesystem>
#include <map>

#include "client/usd/scene.h"
#include "client/usd/stage_writer.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

/// Clips give only samples, so the prims, their metadata and their defaults must be in the layer.
void copy_declarations(const SdfLayerHandle& frame, const SdfLayerHandle& layer) {
  std::set<SdfPath> paths;  // Sorted, parents come first.
  frame->Traverse(SdfPath(kRootPrim), [&](const SdfPath& path) { paths.insert(path); });
  const auto is_not_sampled = [](SdfSpecType, const TfToken& field, auto&&...) {
    return field != SdfFieldKeys->TimeSamples;
  };
  for (const SdfPath& path : paths) {
    if (!layer->HasSpec(path))
      SdfCopySpec(frame, path, layer, path, is_not_sampled, [](auto&&...) { return true; });
  }
}

SdfLayerRefPtr open_frame(const std::string& path) {
  try {
    SdfLayerRefPtr frame = open_layer(path);
    if (frame->HasStartTimeCode() && frame->HasSpec(SdfPath(kRootPrim))) return frame;
    throw InputError("it is not a frame of a sequence that Sinew wrote. Bake it again.");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace

void stitch(const std::string& path, const std::string& output,
            const std::vector<std::string>& frames) {
  if (frames.empty()) throw InputError("there are no frames to stitch. Bake some first.");
  if (output.ends_with(".usdz"))
    throw InputError("a package cannot refer to frames outside it. Stitch to .usda or .usdc.");
  std::map<double, std::string> by_start;
  for (const std::string& file : frames) {
    const double start = open_frame(file)->GetStartTimeCode();
    if (const auto [other, is_new] = by_start.emplace(start, file); !is_new) {
      throw InputError(fmt::format("{} and {} both start at frame {}. Leave one out.",
                                   other->second, file, start));
    }
  }
  const SdfLayerRefPtr layer = SdfLayer::CreateAnonymous();
  const auto folder = std::filesystem::absolute(path).parent_path();
  VtArray<SdfAssetPath> assets;
  VtVec2dArray active;
  for (const auto& [start, file] : by_start) {
    const SdfLayerRefPtr frame = open_frame(file);
    const SdfPath& top = SdfPath::AbsoluteRootPath();
    for (const TfToken& key : frame->GetPseudoRoot()->ListInfoKeys()) {
      if (assets.empty()) layer->SetField(top, key, frame->GetField(top, key));
    }
    layer->SetEndTimeCode(frame->GetEndTimeCode());
    copy_declarations(frame, layer);
    // Frames that are links stay links.
    const auto whole = std::filesystem::absolute(file);
    const std::string relative =
        (std::filesystem::relative(whole.parent_path(), folder) / whole.filename())
            .lexically_normal();
    active.emplace_back(start, static_cast<double>(assets.size()));
    assets.emplace_back(relative.starts_with("../") ? relative : "./" + relative);
  }
  const VtDictionary clips{{UsdClipsAPIInfoKeys->assetPaths, VtValue(assets)},
                           {UsdClipsAPIInfoKeys->primPath, VtValue(std::string(kRootPrim))},
                           {UsdClipsAPIInfoKeys->active, VtValue(active)}};
  layer->SetField(SdfPath(kRootPrim), UsdTokens->clips,
                  VtDictionary{{UsdClipsAPISetNames->default_, VtValue(clips)}});
  save_layer(layer, output);
}

formats::UsdShot read_shot(const std::string& path) {
  const SdfLayerRefPtr layer = open_layer(path);
  const auto sets = layer->GetFieldAs<VtDictionary>(SdfPath(kRootPrim), UsdTokens->clips);
  const auto clips = VtDictionaryGet<VtDictionary>(sets, UsdClipsAPISetNames->default_,
                                                   VtDefault = VtDictionary());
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
  if (shot.clips.empty())
    std::ranges::copy(layer->ListAllTimeSamples(), std::back_inserter(shot.times));
  return shot;
}

}  // namespace sinew::usd
