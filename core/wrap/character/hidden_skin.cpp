#include "core/wrap/character/hidden_skin.h"

#include <cmath>
#include <numbers>

#include "core/base/parallel.h"
#include "core/base/similarity.h"
#include "core/spatial/ray_caster.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {
namespace {

constexpr int kOcclusionRays = 32;
// A cavity is a connected patch from which few of the rays escape, around a core from which none
// do.
constexpr int kMostEscapesInCavity = 6;
constexpr int kMostEscapesWhenCovered = 1;
// In skull radii.
constexpr double kCavityReach = 3;  // A snout ends within this of the skull's centre.
constexpr double kOcclusionReach = 2.5;
constexpr double kSmallestCore = 2e-3;  // An area. What is smaller is a crease.

/// Spread over the hemisphere about +Z by the cosine law, so that any few in a row are far apart.
Positions hemisphere() {
  Positions directions(3, kOcclusionRays);
  for (int k = 0; k < kOcclusionRays; ++k) {
    const int rank = k * 13 % kOcclusionRays;
    const double height = 1 - (rank + 0.5) / kOcclusionRays;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * rank;
    const double radius = std::sqrt(1 - height);
    directions.col(k) << radius * std::cos(angle), radius * std::sin(angle), std::sqrt(height);
  }
  return directions;
}

}  // namespace

std::vector<int> hidden_vertices(const TriangleMesh& body, const Ball& skull) {
  const int count = body.vertex_count();
  const std::pair<std::vector<int>, int> pieces = vertex_pieces(body);
  const std::vector<int>& piece_of = pieces.first;
  const Positions normals = vertex_normals(body);
  const Positions directions = hemisphere();
  RayCaster rays(bounds(body.vertices), RayCaster::Index::kQuick);
  rays.add_triangles(body);
  rays.commit();
  const auto is_in_head = [&](int vertex) {
    return (body.vertices.col(vertex) - skull.centre).norm() < kCavityReach * skull.radius;
  };
  const double reach = kOcclusionReach * skull.radius;
  std::vector<int> escapes(count, kOcclusionRays);
  parallel_for(count, 128, [&](int vertex) {
    const Vec3 normal = normals.col(vertex);
    const bool in_head = is_in_head(vertex);
    if ((!in_head && pieces.second == 1) || normal.isZero()) return;
    const Vec3 from = body.vertices.col(vertex) + 1e-3 * skull.radius * normal;
    const Mat3 turn = rotation_between(Vec3::UnitZ(), normal);
    const int enough = in_head ? kMostEscapesInCavity : kMostEscapesWhenCovered;
    int escaped = 0;
    bool is_under_another = false;
    for (int k = 0; k < kOcclusionRays && escaped <= enough; ++k) {
      const auto hit = rays.trace(from, turn * directions.col(k), reach);
      if (!hit) ++escaped;
      if (hit && piece_of[body.triangles(0, hit->primitive)] != piece_of[vertex])
        is_under_another = true;
    }
    // An armpit that is shut in this pose is still skin.
    if (escaped <= enough && (in_head || is_under_another)) escapes[vertex] = escaped;
  });

  const NeighbourLists neighbours = edge_neighbours(body);
  const Eigen::VectorXd areas = vertex_areas(body);
  std::vector<bool> is_seen(count);
  std::vector<int> hidden;
  for (int seed = 0; seed < count; ++seed) {
    if (is_seen[seed] || escapes[seed] > 0) continue;
    std::vector<int> patch = {seed};
    is_seen[seed] = true;
    double core = 0;
    for (std::size_t k = 0; k < patch.size(); ++k) {
      if (escapes[patch[k]] == 0) core += areas[patch[k]];
      for (const int near : neighbours[patch[k]]) {
        if (is_seen[near] || escapes[near] > kMostEscapesInCavity) continue;
        is_seen[near] = true;
        patch.push_back(near);
      }
    }
    if (core > kSmallestCore * square(skull.radius))
      hidden.insert(hidden.end(), patch.begin(), patch.end());
  }
  return hidden;
}

}  // namespace sinew
