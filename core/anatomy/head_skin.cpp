#include "core/anatomy/head_skin.h"

#include <algorithm>
#include <numeric>

#include "core/anatomy/pieces.h"
#include "core/base/disjoint_sets.h"
#include "core/base/scalar.h"
#include "core/spatial/nearest_points.h"
#include "core/spatial/ray_caster.h"

namespace sinew {
namespace {

/// If no patch has this share of the area around the skull, all of the skin counts.
constexpr double kLeastSkinShare = 0.05;
/// A patch with less than this share of the area around the skull is not its skin.
constexpr double kLeastPatchShare = 0.02;
/// The widest gap of a seam, in radii of the skull.
constexpr double kWidestSeam = 0.015;
/// A patch is seamed to the skin if over one in this many of its rim's vertices are on a seam.
constexpr int kRimVerticesPerSeamVertex = 4;
constexpr int kSkinRays = 200;

/// Triangles joined by ordinary edges. A fin on a three-face edge is a patch of its own.
struct SkinPatch {
  std::vector<int> triangles;
  std::vector<int> rim;  // Vertices on its open or three-face edges.
  double area = 0;
  int ray_count = 0;  // Of those from within the skull that meet it first.
};

std::vector<SkinPatch> find_skin_patches(const TriangleMesh& mesh, const Skull& skull) {
  const std::vector<int> twins = twin_edges(mesh);
  DisjointSets joined(mesh.triangle_count());
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] >= 0) joined.join(edge / 3, twins[edge] / 3);
  }
  const auto [patch_of, count] = joined.labels();
  std::vector<SkinPatch> patches(count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    SkinPatch& patch = patches[patch_of[t]];
    patch.triangles.push_back(t);
    patch.area += mesh.vector_area(t).norm();
    for (int k = 0; k < 3; ++k) {
      if (twins[3 * t + k] < 0) patch.rim.push_back(mesh.triangles(k, t));
    }
  }
  if (count == 1) return patches;
  RayCaster rays(bounds(mesh.vertices), RayCaster::Index::kQuick);
  rays.add_triangles(mesh);
  rays.commit();
  const Positions directions = skull.axes.rotation() * sphere_directions(kSkinRays);
  // The lowest go down the neck.
  for (const auto& direction : directions.leftCols(3 * kSkinRays / 4).colwise()) {
    const auto hit =
        rays.trace(skull.centre + 0.7 * skull.radius * direction, direction, 2 * skull.radius);
    if (hit) ++patches[patch_of[hit->primitive]].ray_count;
  }
  std::ranges::stable_sort(patches, std::greater{}, [](const SkinPatch& patch) {
    return std::pair(patch.ray_count, patch.area);
  });
  return patches;
}

/// The patches that lie around the skull, with each sizeable one that is seamed to them.
std::vector<int> scalp_patches(const TriangleMesh& mesh, const Skull& skull) {
  std::vector<SkinPatch> others = find_skin_patches(mesh, skull);
  // Unjoined scraps, as some scanners write, have no one skin to pick.
  if (others.front().ray_count < kLeastSkinShare * kSkinRays) {
    std::vector<int> all(mesh.triangle_count());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  SkinPatch skin = std::move(others.front());
  others.erase(others.begin());
  std::erase_if(others, [&](const SkinPatch& patch) {
    return patch.area < kLeastPatchShare * 4 * std::numbers::pi * square(skull.radius);
  });
  const auto belongs = [&](const SkinPatch& patch) {
    if (patch.ray_count >= kLeastSkinShare * kSkinRays) return true;
    if (skin.rim.empty() || patch.rim.empty()) return false;
    const NearestPoints<3> rim(
        (mesh.vertices(Eigen::all, skin.rim).colwise() - skull.centre).cast<float>());
    const auto is_on_seam = [&](int vertex) {
      return rim.nearest((mesh.vertices.col(vertex) - skull.centre).cast<float>()).distance <
             kWidestSeam * skull.radius;
    };
    return kRimVerticesPerSeamVertex * std::ranges::count_if(patch.rim, is_on_seam) >
           std::ssize(patch.rim);
  };
  for (auto next = std::ranges::find_if(others, belongs); next != others.end();
       next = std::ranges::find_if(others, belongs)) {
    std::ranges::copy(next->triangles, std::back_inserter(skin.triangles));
    std::ranges::copy(next->rim, std::back_inserter(skin.rim));
    others.erase(next);
  }
  std::ranges::sort(skin.triangles);
  return skin.triangles;
}

}  // namespace

std::vector<int> head_skin(const CleanMesh& cleaned, const std::vector<Role>& roles,
                           const Skull& skull) {
  std::vector<int> all;
  for (int t = 0; t < cleaned.mesh.triangle_count(); ++t) {
    if (roles[cleaned.face_of_triangle[t]] == Role::kSkin) all.push_back(t);
  }
  if (all.empty()) return all;
  std::vector<int> triangles = scalp_patches(submesh(cleaned.mesh, all), skull);
  for (int& triangle : triangles) triangle = all[triangle];
  return triangles;
}

}  // namespace sinew
