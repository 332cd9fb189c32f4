#include "client/usd/copying.h"

#include "client/usd/editing.h"
#include "client/usd/messages.h"
#include "client/usd/selection.h"

namespace sinew::usd {
namespace {

void keep_selected(const Scene& scene, const PartSelection& parts, const UsdStageRefPtr& stage) {
  // An instancer's prototypes may lie outside the chosen prim.
  std::set<SdfPath> chosen;
  std::set<SdfPath> others;
  const auto choose = [&](const Placed& placed) {
    chosen.insert(placed.prim.GetPath());
    for (const UsdPrim& instancer : placed.instancers) chosen.insert(instancer.GetPath());
  };
  if (parts.selects_all()) {
    std::ranges::for_each(scene.visible(scene.start()), choose);
  } else {
    for (const Kind kind : {Kind::kMesh, Kind::kCurves, Kind::kPoints}) {
      Selection selection = select(scene, kind, parts);
      std::ranges::for_each(selection.chosen, choose);
      others.merge(selection.others);
    }
  }
  for (const SdfPath& path : chosen) {
    if (others.contains(path)) throw Unfit("only some instances of a point instancer are selected");
  }
  const bool takes_the_rest = takes_the_unnamed(parts);
  keep_geometry(stage, [&](const UsdPrim& prim) {
    const SdfPath path = prim.GetPath();
    return chosen.contains(path) ||
           (takes_the_rest && !others.contains(path) && path.HasPrefix(scene.root().GetPath()));
  });
}

}  // namespace

SdfLayerRefPtr copy_stage(const formats::UsdOrigin& source, const Axes& axes,
                          std::optional<double> meters_per_unit, Bundle& bundle) {
  const Scene scene(source.path, source.prim);
  const UsdStageRefPtr stage = scene.open_beside(bundle.take(scene.stage()->GetRootLayer()));
  if (!scene.root().IsPseudoRoot() || !source.parts.empty()) {
    require_shown_as_itself(scene.root());
    keep_selected(scene, PartSelection(source.parts), stage);
  }
  move_stage(stage, to_affine(source.placing));
  declare_space(stage, axes, meters_per_unit.value_or(scene.meters_per_unit()));
  return stage->GetRootLayer();
}

}  // namespace sinew::usd
