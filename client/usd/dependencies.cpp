#include "client/usd/dependencies.h"

#include "client/usd/scene.h"
#include "core/geometry/errors.h"

namespace sinew::usd {

std::vector<std::string> dependencies_of(const std::vector<std::string>& stages) {
  std::set<std::string> named;
  const auto add = [&](const std::string& path) {
    named.insert(ArSplitPackageRelativePathOuter(path).first);
  };
  const TfErrorMark mark;
  for (const std::string& stage : stages) {
    SdfLayerRefPtr root;
    try {
      root = open_layer(stage);
    } catch (const InputError&) {
      continue;  // Whoever needs it will say what is wrong.
    }
    std::vector<SdfLayerRefPtr> layers;
    std::vector<std::string> assets;
    std::vector<std::string> missing;
    UsdUtilsComputeAllDependencies(SdfAssetPath(root->GetIdentifier()), &layers, &assets, &missing);
    for (const SdfLayerRefPtr& layer : layers) add(layer->GetRealPath());
    std::ranges::for_each(assets, add);
    std::ranges::for_each(missing, add);
    mark.Clear();
  }
  return {named.begin(), named.end()};
}

}  // namespace sinew::usd
