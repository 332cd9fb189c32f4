#include "core/wrap/character/like_cavities.h"

#include <algorithm>
#include <cmath>

#include "core/base/disjoint_sets.h"
#include "core/wrap/affine_wrap.h"

namespace sinew {
namespace {

constexpr std::size_t kMostCavities = 10;
constexpr double kFarthestCavity = 3;  // In skull radii, as is the next.
constexpr double kFarthestTwin = 0.5;
constexpr double kMostAreaRatio = 2;
/// The mean gap that an affine map leaves between like cavities, over the square root of the area.
constexpr double kLikeGap = 0.01;

struct Cavity {
  std::vector<int> triangles;
  double area = 0;
  Vec3 centre = Vec3::Zero();
};

/// Largest first.
std::vector<Cavity> cavities_of(const WrapSide& side, const CharacterSurface& character) {
  const TriangleMesh& mesh = character.mesh;
  std::vector<int> lining;
  DisjointSets sets(mesh.vertex_count());
  for (const int t : side.in_play) {
    const auto corners = mesh.triangles.col(t);
    const auto is_hidden = [&](int vertex) { return character.is_hidden[vertex]; };
    if (std::ranges::count_if(corners, is_hidden) < 2) continue;
    lining.push_back(t);
    for (const int vertex : corners) sets.join(vertex, corners[0]);
  }
  std::map<int, Cavity> by_set;
  for (const int t : lining) {
    Cavity& cavity = by_set[sets.find(mesh.triangles(0, t))];
    const double area = mesh.vector_area(t).norm();
    cavity.triangles.push_back(t);
    cavity.area += area;
    cavity.centre += area * mesh.centre(t);
  }
  std::vector<Cavity> cavities;
  for (auto& [set, cavity] : by_set) {
    cavity.centre /= cavity.area;
    if ((cavity.centre - character.skull.centre).norm() < kFarthestCavity * character.skull.radius)
      cavities.push_back(std::move(cavity));
  }
  std::ranges::stable_sort(cavities, std::greater(), &Cavity::area);
  cavities.resize(std::min(cavities.size(), kMostCavities));
  return cavities;
}

}  // namespace

bool unmask_like_cavities(WrapSide& source, WrapSide& target,
                          const std::function<Eigen::Affine3d(int)>& map_at,
                          const std::stop_token& stop) {
  if (!source.character || !target.character) return false;
  const TriangleMesh& from = source.cleaned.mesh;
  const TriangleMesh& to = target.cleaned.mesh;
  const double farthest = kFarthestTwin * target.character->skull.radius;
  const std::vector<Cavity> twins = cavities_of(target, *target.character);
  if (twins.empty()) return false;
  bool has_twin = false;
  for (const Cavity& cavity : cavities_of(source, *source.character)) {
    const Eigen::Affine3d map = map_at(from.triangles(0, cavity.triangles.front()));
    const auto gap_to = [&](const Cavity& other) {
      return (other.centre - map * cavity.centre).norm();
    };
    const Cavity& twin = *std::ranges::min_element(twins, {}, gap_to);
    const double ratio = twin.area / cavity.area / std::cbrt(square(map.linear().determinant()));
    if (gap_to(twin) > farthest || std::max(ratio, 1 / ratio) > kMostAreaRatio) continue;
    const AffineFit fit = AffineWrap(submesh(from, cavity.triangles))
                              .refine(ClosestPointQuery(submesh(to, twin.triangles)), map, stop);
    if (fit.is_clamped || !(fit.distance < kLikeGap * std::sqrt(twin.area))) continue;
    source.reveal(cavity.triangles);
    target.reveal(twin.triangles);
    has_twin = true;
  }
  return has_twin;
}

}  // namespace sinew
