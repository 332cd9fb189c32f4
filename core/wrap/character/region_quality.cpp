#include "core/wrap/character/region_quality.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/parallel.h"
#include "core/spatial/ray_caster.h"
#include "core/wrap/character/regions.h"

namespace sinew {
namespace {

/// A gap counts if it is over this share of the local size: 3 mm on a finger, and 1 cm on a face.
constexpr double kWidestGap = 0.1;
/// The factors on a triangle's sides, after the alignment or the pose, that an edge flow survives.
constexpr double kMostStretch = 3.5;
constexpr double kLeastArea = 0.1;
constexpr double kHornReach = 3;  // In skull radii.
// The most of a region's area that may be faulty.
constexpr double kMostAstray = 0.1;
constexpr double kMostMissed = 0.15;
constexpr double kMostTangled = 0.02;
constexpr double kMostDistorted = 0.1;
/// Of the skin's area. A smaller region, such as a stub of neck, is not judged as if it were whole.
constexpr double kSmallestRegion = 0.002;

/// The faulty area of each region, out of all that was looked at.
class RegionTally {
 public:
  explicit RegionTally(const Regions& regions)
      : regions_(regions),
        faulty_(Eigen::ArrayXd::Zero(std::ssize(regions.names))),
        total_(faulty_) {}

  void add(int vertex, double area, bool is_faulty) {
    total_[regions_.of_vertex[vertex]] += area;
    if (is_faulty) faulty_[regions_.of_vertex[vertex]] += area;
  }

  /// `advice` has a place for the names of the regions.
  [[nodiscard]] Figure figure(const char* name, double limit, const char* advice) const {
    const Eigen::ArrayXd shares = faulty_ / total_.max(kSmallestRegion * total_.sum() + 1e-300);
    Eigen::Index worst = 0;
    const double value = shares.maxCoeff(&worst);
    std::vector<std::string> names = {regions_.names[worst]};
    for (Eigen::Index k = 0; k < shares.size(); ++k) {
      if (k != worst && shares[k] > limit) names.push_back(regions_.names[k]);
    }
    return {name, value, limit,
            fmt::format(fmt::runtime(advice), fmt::format("{}", fmt::join(names, ", ")))};
  }

 private:
  const Regions& regions_;
  Eigen::ArrayXd faulty_;
  Eigen::ArrayXd total_;
};

struct JudgedSkin {
  const CharacterSurface& character;
  const WrapOutcome& outcome;
  TriangleMesh mesh;
  Regions regions;
  Eigen::VectorXd tolerances;  ///< The widest gap that is no fault, at each vertex.

  [[nodiscard]] bool is_hidden(int vertex) const {
    return character.is_hidden[outcome.placed.vertices[vertex]];
  }
  [[nodiscard]] bool is_masked(int vertex) const {
    return character.is_masked[outcome.placed.vertices[vertex]];
  }
};

Figure astray_figure(const JudgedSkin& skin, bool may_overhang) {
  const int count = skin.mesh.vertex_count();
  std::vector<SurfacePoint> feet(count);
  parallel_for(count, 512, [&](int vertex) {
    feet[vertex] = skin.outcome.target.closest(skin.mesh.vertices.col(vertex));
  });
  const Eigen::VectorXd areas = vertex_areas(skin.mesh);
  RegionTally tally(skin.regions);
  for (int vertex = 0; vertex < count; ++vertex) {
    if (skin.is_masked(vertex) || skin.is_hidden(vertex)) continue;
    // On a body, a border is the rim of a socket or of a joint, which the skin rightly bridges.
    const double allowed = !feet[vertex].on_border ? 1 : may_overhang ? HUGE_VAL : 3;
    tally.add(vertex, areas[vertex],
              std::abs(feet[vertex].distance) > allowed * skin.tolerances[vertex]);
  }
  return tally.figure("region_astray_share", kMostAstray,
                      "The source has not reached the target at its {}. Add landmarks there, or "
                      "mask what the target lacks.");
}

/// A bust need not be covered below its head, nor anything past the source's borders.
Figure missed_figure(const JudgedSkin& skin, const Skull& skull, bool are_bodies) {
  const SurfaceSamples& all = skin.outcome.placed.pulls;
  const SurfaceSamples target = all.where([&](int k) {
    const Vec3 offset = (all.points.col(k) - skull.centre) / skull.radius;
    return are_bodies || (offset.norm() < kHornReach && offset.dot(skull.axes.up) > -1);
  });
  const ClosestPointQuery surface(skin.mesh);
  std::vector<SurfacePoint> feet(target.size());
  parallel_for(target.size(), 512, [&](int k) { feet[k] = surface.closest(target.points.col(k)); });
  RegionTally tally(skin.regions);
  for (int k = 0; k < target.size(); ++k) {
    const int vertex = skin.mesh.triangles(0, feet[k].triangle);
    if (feet[k].on_border || skin.is_masked(vertex)) continue;
    // A coarse source cannot follow the target between its vertices.
    const double slack =
        0.3 * std::sqrt(skin.outcome.placed.original.vector_area(feet[k].triangle).norm());
    tally.add(vertex, target.weights[k], feet[k].distance > skin.tolerances[vertex] + slack);
  }
  return tally.figure("region_missed_share", kMostMissed,
                      "Part of the target is left bare beside the source's {}. Add landmarks "
                      "there, or mask what the source lacks on the target.");
}

/// Of each vertex, whether it is of a part that the target lacks, and has sunk into the rest. A
/// finger that lies wholly within another crosses it at the root alone.
Eigen::ArrayX<bool> sunken_vertices(const JudgedSkin& skin) {
  const RelaxSource& source = skin.outcome.placed.skin;
  Eigen::ArrayX<bool> is_sunken = Eigen::ArrayX<bool>::Constant(skin.mesh.vertex_count(), false);
  const std::vector<int> spare = indices_where(is_sunken.size(), [&](int vertex) {
    return source.is_spare[vertex] && !skin.is_masked(vertex);
  });
  if (spare.empty()) return is_sunken;
  RayCaster rays(bounds(skin.mesh.vertices), RayCaster::Index::kQuick);
  rays.add_triangles(skin.mesh);
  rays.commit();
  const Positions normals = vertex_normals(skin.mesh);
  for (const int vertex : spare) {
    const Vec3 normal = normals.col(vertex);
    if (normal.isZero()) continue;
    const double gap = skin.tolerances[vertex];
    const auto hit =
        rays.trace(skin.mesh.vertices.col(vertex) + gap / 20 * normal, normal, 20 * gap);
    is_sunken[vertex] = hit && hit->normal.dot(normal) > 0;
  }
  return is_sunken;
}

std::array<Figure, 2> damage_figures(const JudgedSkin& skin) {
  const RestShape& rest = skin.outcome.placed.original;
  std::vector<bool> is_crossed(skin.mesh.triangle_count());
  for (const auto& [first, second] : skin.outcome.crossings)
    is_crossed[first] = is_crossed[second] = true;
  const Eigen::ArrayX<bool> is_sunken = sunken_vertices(skin);
  RegionTally tangled(skin.regions);
  RegionTally distorted(skin.regions);
  for (int t = 0; t < skin.mesh.triangle_count(); ++t) {
    const int vertex = skin.mesh.triangles(0, t);
    const Vec3 before = rest.vector_area(t);
    const Vec3 after = skin.mesh.vector_area(t);
    const double area = std::max(before.norm(), after.norm());
    tangled.add(vertex, area, is_crossed[t] || is_sunken[vertex] || before.dot(after) < 0);
    const double length = std::hypot((skin.mesh.corner(t, 1) - skin.mesh.corner(t, 0)).norm(),
                                     (skin.mesh.corner(t, 2) - skin.mesh.corner(t, 0)).norm());
    distorted.add(
        vertex, area,
        length > kMostStretch * rest.sides(t).norm() || after.norm() < kLeastArea * before.norm());
  }
  return {tangled.figure("region_tangled_share", kMostTangled,
                         "The source folds or passes through itself at its {}. Add landmarks "
                         "there, mask what the target lacks, or raise the stiffness."),
          distorted.figure("region_distorted_share", kMostDistorted,
                           "The source is webbed, drawn out or crushed at its {}. Add landmarks "
                           "there, such as one on each fingertip, or mask what the target lacks.")};
}

}  // namespace

std::string spare_regions(const WrapSide& source, const PlacedSource& placed) {
  if (!source.body || !placed.skin.is_spare.any()) return {};
  const Regions regions = regions_of(source.body->character, &*source.body, placed.vertices);
  std::set<std::string> names;
  for (int vertex = 0; vertex < placed.skin.is_spare.size(); ++vertex) {
    if (placed.skin.is_spare[vertex] && !source.body->character.is_masked[placed.vertices[vertex]])
      names.insert(regions.names[regions.of_vertex[vertex]]);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<Figure> region_figures(const WrapSide& source, const WrapSide& target,
                                   const WrapOutcome& outcome, double stiffness) {
  if (!source.character) return {};
  const PlacedSource& placed = outcome.placed;
  // A body that could not be posed has one size throughout, which is far more than a hand's.
  const double size = source.body && placed.fit
                          ? head_size(source.character->skull) *
                                std::cbrt(std::abs(placed.fit->map.linear().determinant()))
                          : placed.size;
  const JudgedSkin skin{
      *source.character,
      outcome,
      {outcome.wrapped, placed.skin.rest.triangles},
      regions_of(*source.character, source.body ? &*source.body : nullptr, placed.vertices),
      kWidestGap * (1 + 4 * stiffness) * size * placed.skin.scales};
  const bool are_bodies = source.body && target.body;
  std::vector<Figure> figures = {astray_figure(skin, !are_bodies)};
  if (target.character) figures.push_back(missed_figure(skin, target.character->skull, are_bodies));
  std::ranges::copy(damage_figures(skin), std::back_inserter(figures));
  return figures;
}

}  // namespace sinew
