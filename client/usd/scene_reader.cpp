#include "client/usd/scene_reader.h"

#include "client/usd/merging.h"
#include "client/usd/messages.h"
#include "client/usd/shape_reader.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

// Instances can make far more than a file holds.
constexpr std::size_t kMostBytesInFrame = std::size_t{4} << 30;

/// Of the prims that are shown only in some frames. They count in all, so that a frame is the same
/// whichever others are read with it.
std::set<Kind> kinds_that_come_and_go(const Scene& scene) {
  std::set<Kind> kinds;
  const UsdPrimRange range(scene.root(), UsdTraverseInstanceProxies());
  for (auto prim = range.begin(); prim != range.end(); ++prim) {
    const UsdGeomImageable imageable(*prim);
    if (!imageable || !imageable.GetVisibilityAttr().ValueMightBeTimeVarying()) continue;
    for (const UsdPrim& below : UsdPrimRange(*prim, UsdTraverseInstanceProxies())) {
      if (const auto kind = kind_of(below)) kinds.insert(*kind);
    }
    prim.PruneChildren();
  }
  return kinds;
}

Kind choose_kind(const std::vector<std::vector<Placed>>& frames, std::set<Kind> kinds,
                 Kind preferred) {
  std::set<std::string> others;
  for (const auto& frame : frames) {
    for (const Placed& placed : frame) {
      if (const auto kind = kind_of(placed.prim)) {
        kinds.insert(*kind);
      } else {
        others.insert(placed.prim.GetTypeName());
      }
    }
  }
  const std::string note =
      others.empty() ? "" : fmt::format("its {} prims are left out", TfStringJoin(others, ", "));
  if (kinds.empty()) {
    throw InputError(fmt::format(
        "it shows no mesh, curves or points{}. Export some, or choose a hidden prim by its path.",
        note.empty() ? "" : ", and " + note));
  }
  if (!note.empty()) warn(note + ". Convert them to meshes to keep them.");
  return kinds.contains(preferred) ? preferred : *kinds.rbegin();
}

}  // namespace

std::vector<Geometry> read_placed(const Scene& scene, const std::vector<Placed>& frame,
                                  UsdTimeCode time, Skins& skins) {
  std::map<SdfPath, std::size_t> uses;
  for (const Placed& placed : frame) ++uses[placed.prim.GetPath()];
  std::map<SdfPath, Geometry> shapes;
  std::size_t bytes = 0;
  for (const Placed& placed : frame) {
    const auto [entry, is_new] = shapes.try_emplace(placed.prim.GetPath());
    if (!is_new) continue;
    Geometry& shape = entry->second = read_shape(scene, placed.prim, time);
    const Skin* skin = skins.find(placed.prim);
    transform(shape,
              skin != nullptr ? skin->apply(shape, time) : world_transform(placed.prim, time));
    bytes += shape.byte_size() * uses[entry->first];
    if (bytes > kMostBytesInFrame)
      throw InputError("one frame of it is over 4 GiB. Choose a part of it by its prim's path.");
  }
  std::vector<Geometry> parts;
  parts.reserve(frame.size());
  for (const Placed& placed : frame) {
    Geometry& shape = shapes[placed.prim.GetPath()];
    parts.push_back(--uses[placed.prim.GetPath()] == 0 ? std::move(shape) : Geometry(shape));
    transform(parts.back(), placed.instance);
  }
  return parts;
}

formats::UsdSamples read_samples(const Scene& scene, const formats::UsdQuery& query) {
  std::vector<UsdTimeCode> times(query.times.begin(), query.times.end());
  if (times.empty()) times.push_back(scene.start());
  std::vector<std::vector<Placed>> frames;
  frames.reserve(times.size());
  for (const UsdTimeCode time : times) {
    if (!std::isfinite(time.GetValue())) throw InputError("the time to read must be finite.");
    frames.push_back(scene.visible(time));
  }
  const Kind kind =
      choose_kind(frames, query.times.empty() ? std::set<Kind>{} : kinds_that_come_and_go(scene),
                  query.preferred);

  formats::UsdSamples result{.frames_per_second = scene.frames_per_second(),
                             .range = scene.range()};
  Skins skins;
  std::set<UsdPrim> sources;
  for (std::size_t i = 0; i < times.size(); ++i) {
    std::erase_if(frames[i], [&](const Placed& placed) { return kind_of(placed.prim) != kind; });
    Geometry& sample =
        result.samples.emplace_back(merged(read_placed(scene, frames[i], times[i], skins)));
    sample.kind = kind;
    scene.describe(sample);
    for (const Placed& placed : frames[i]) {
      sources.insert(placed.prim);
      sources.insert(placed.instancers.begin(), placed.instancers.end());
    }
  }
  std::set<double> authored;
  for (const UsdPrim& prim : sources) {
    add_sample_times(prim, authored);
    if (const Skin* skin = skins.find(prim)) add_skeleton_times(skin->skeleton, authored);
  }
  result.authored_times.assign(authored.begin(), authored.end());
  return result;
}

}  // namespace sinew::usd
