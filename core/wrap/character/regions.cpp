#include "core/wrap/character/regions.h"

#include <algorithm>
#include <ranges>

#include "core/wrap/character/limb_pairs.h"

namespace sinew {
namespace {

constexpr double kLimbEndShare = 0.28;  // Of a limb's length: its hand or its foot.
constexpr double kHeadRadii = 1.9;
/// What is farther to one side than this has a partner on the other, and is no tail.
constexpr double kLeastSide = 0.4;

struct LimbNames {
  std::string limb;
  std::string end;
};

/// The last pair of limbs along the trunk are legs, and those before them arms, unless the anatomy
/// knows better.
LimbNames names_of(const LimbTree& tree, const Extremity& limb) {
  const CharacterSurface& character = tree.character;
  const Vec3 left = character.skull.axes.rotation().col(0);
  const double side = side_of(tree, limb, left);
  if (limb.start < 3 * character.skull.radius && limb.length < 0.2 * tree.height)
    return {"head", "head"};
  if (std::abs(side) < kLeastSide) return {"tail", "tail"};
  const std::string which = side > 0 ? "left " : "right ";
  const bool is_last = std::ranges::none_of(tree.limbs, [&](const Extremity& other) {
    return other.start > limb.start + 0.1 * tree.height &&
           std::abs(side_of(tree, other, left)) >= kLeastSide;
  });
  if (is_last) return {which + "leg", which + "foot"};
  if (character.anatomy.landmarks.contains("left_foreleg_tip"))
    return {which + "forelimb", which + "forelimb's end"};
  return {which + "arm", which + "hand"};
}

const char* region_by_skull(const Skull& skull, const Vec3& place) {
  const Vec3 local = skull.axes.rotation().transpose() * (place - skull.centre) / skull.radius;
  if (local.norm() > kHeadRadii + std::max(0.0, local.normalized().z() - 0.3)) return "trunk";
  if (local.y() < 0.5 && local.z() > 0.4) return "face";
  if (std::abs(local.x()) > 0.7 && local.y() < 0.3 && local.y() > -1 && local.z() > -0.6)
    return local.x() > 0 ? "left ear" : "right ear";
  return "head";
}

}  // namespace

Regions regions_of(const CharacterSurface& character, const LimbTree* body,
                   const std::vector<int>& vertices) {
  Regions regions;
  const auto number_of = [&](const std::string& name) {
    const auto index = std::ranges::find(regions.names, name) - regions.names.begin();
    if (index == std::ssize(regions.names)) regions.names.push_back(name);
    return static_cast<int>(index);
  };
  std::vector<int> of_proxy;
  if (body != nullptr) {
    std::vector<int> tips;
    std::vector<std::pair<int, int>> numbers;
    tips.reserve(body->limbs.size());
    numbers.reserve(body->limbs.size());
    for (const Extremity& limb : body->limbs) {
      const LimbNames names = names_of(*body, limb);
      tips.push_back(limb.tip);
      numbers.push_back({number_of(names.limb), number_of(names.end)});
    }
    const std::vector<LimbTree::Tips> beyond = body->tips_beyond(tips);
    of_proxy.assign(body->proxy.count(), -1);
    for (const int vertex : std::views::reverse(body->order)) {
      if (beyond[vertex] == 0) of_proxy[vertex] = of_proxy[body->below[vertex]];
      if (!std::has_single_bit(beyond[vertex])) continue;
      const int limb = std::countr_zero(beyond[vertex]);
      const double to_tip = body->levels[tips[limb]] - body->levels[vertex];
      of_proxy[vertex] = to_tip < kLimbEndShare * body->limbs[limb].length ? numbers[limb].second
                                                                           : numbers[limb].first;
    }
  }
  regions.of_vertex.reserve(vertices.size());
  for (const int vertex : vertices) {
    const int own = body != nullptr ? body->proxy.of_vertex[vertex] : -1;
    regions.of_vertex.push_back(
        own >= 0 && of_proxy[own] >= 0
            ? of_proxy[own]
            : number_of(region_by_skull(character.skull, character.mesh.vertices.col(vertex))));
  }
  return regions;
}

}  // namespace sinew
