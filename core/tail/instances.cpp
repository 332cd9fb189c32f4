#include "core/tail/instances.h"

#include "core/base/hashed.h"
#include "core/base/ranges.h"
#include "core/tail/rotations.h"

namespace sinew::tail {
namespace {

/// A half, then the quarters, then the eighths, and so on.
double halving_place(std::size_t rank) {
  double place = 0;
  for (double digit = 0.5; rank > 0; rank /= 2, digit /= 2) place += rank % 2 == 1 ? digit : 0;
  return place;
}

}  // namespace

FeatherInstances make_instances(const Layout& layout) {
  require_in_range("The feather count", layout.count, 1, parameters::Tail::kCount.max);
  require_in_range(parameters::Tail::kLayerCount, static_cast<double>(layout.layers.size()),
                   "The number of layers");
  require_in_range(parameters::Tail::kJointCount, layout.joints);
  require_in_range(parameters::Tail::kVariation, layout.variation);
  for (const LayerLayout& layer : layout.layers) {
    require_in_range(parameters::Tail::Layer::kShare, layer.share);
    require_in_range(parameters::Tail::Layer::kLength, layer.length);
  }
  std::vector<std::vector<std::pair<double, FeatherInstance>>> placed(layout.layers.size());
  for (int id = 0; id < layout.count; ++id) {
    const auto fullness = [&](std::size_t k) {
      return (static_cast<double>(placed[k].size()) + 0.5) / layout.layers[k].share;
    };
    std::size_t layer = 0;
    for (std::size_t k = 1; k < placed.size(); ++k)
      layer = fullness(k) < fullness(layer) ? k : layer;
    const auto vary = [&](int what, double most) {
      return static_cast<float>(1 - most * layout.variation * hashed(layout.seed, id, what));
    };
    const auto length = static_cast<float>(layout.layers[layer].length);
    placed[layer].emplace_back(
        halving_place(placed[layer].size() + 1),
        FeatherInstance{id, length * vary(0, 0.09), std::sqrt(length) * vary(1, 0.12), vary(2, 0.3),
                        vary(3, 0.18),
                        (layer % 2 == 0 ? -0.2 : 0.2) +
                            0.1 * layout.variation * (hashed(layout.seed, id, 4) - 0.5)});
  }
  FeatherInstances instances(placed.size());
  for (std::size_t layer = 0; layer < placed.size(); ++layer) {
    std::ranges::sort(placed[layer], {}, &std::pair<double, FeatherInstance>::first);
    for (const auto& [place, instance] : placed[layer]) instances[layer].push_back(instance);
  }
  return instances;
}

double presence_of(const FeatherInstance& instance, const Controls& controls) {
  return controls.count ? fade_in(*controls.count - instance.id) : 1;
}

}  // namespace sinew::tail
