#include "core/mesh/hole_filling.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/disjoint_sets.h"
#include "core/base/scalar.h"
#include "core/geometry/errors.h"
#include "core/geometry/triangulate.h"
#include "core/spatial/closest_point.h"

namespace sinew {
namespace {

/// The most area that a scrap has, as a share of the largest patch's.
constexpr double kLargestScrap = 0.05;

/// Triangles that are joined by edges with two faces.
struct JoinedPatch {
  std::vector<int> triangles;
  double area = 0;
  double border = 0;         ///< The length of the edges that have one face.
  bool is_attached = false;  ///< To another patch, by an edge with more than two faces.
};

std::vector<JoinedPatch> patches_of(const TriangleMesh& mesh, const std::vector<int>& twins) {
  DisjointSets sets(mesh.triangle_count());
  for (int edge = 0; edge < std::ssize(twins); ++edge) {
    if (twins[edge] >= 0) sets.join(edge / 3, twins[edge] / 3);
  }
  const auto [patch_of, count] = sets.labels();
  std::vector<JoinedPatch> patches(count);
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    JoinedPatch& patch = patches[patch_of[t]];
    patch.triangles.push_back(t);
    patch.area += mesh.vector_area(t).norm();
    for (int k = 0; k < 3; ++k) {
      patch.is_attached |= twins[3 * t + k] == kNonManifoldEdge;
      if (twins[3 * t + k] == kBorderEdge)
        patch.border += (mesh.corner(t, k) - mesh.corner(t, (k + 1) % 3)).norm();
    }
  }
  return patches;
}

void keep_triangles(const std::vector<int>& kept, CleanMesh& solid) {
  TriangleMesh part = submesh(solid.mesh, kept);
  std::vector<int> renumbered(solid.mesh.vertex_count(), -1);
  for (int t = 0; t < part.triangle_count(); ++t) {
    for (int k = 0; k < 3; ++k) renumbered[solid.mesh.triangles(k, kept[t])] = part.triangles(k, t);
    solid.face_of_triangle[t] = solid.face_of_triangle[kept[t]];
  }
  for (int& vertex : solid.vertex_of_point) vertex = vertex < 0 ? -1 : renumbered[vertex];
  solid.face_of_triangle.resize(kept.size());
  solid.source_corners = solid.source_corners(Eigen::all, kept).eval();
  solid.mesh = std::move(part);
}

enum class LooseSheets { kKeep, kDrop };

/// Of the small patches, drops fins and those that lie wholly behind the largest.
void drop_scraps(LooseSheets loose_sheets, CleanMesh& solid) {
  const TriangleMesh& mesh = solid.mesh;
  const std::vector<JoinedPatch> patches = patches_of(mesh, twin_edges(mesh));
  if (patches.size() <= 1) return;
  const JoinedPatch& largest = *std::ranges::max_element(patches, {}, &JoinedPatch::area);
  const ClosestPointQuery body(submesh(mesh, largest.triangles));
  const auto is_inside = [&](int t) {
    const SurfacePoint nearest = body.closest(mesh.centre(t));
    // Beside a hole the sign says nothing, but the rim's normal does.
    return nearest.on_border ? nearest.outward.dot(body.smooth_normal(nearest)) < 0
                             : nearest.distance < 0;
  };
  const auto is_scrap = [&](const JoinedPatch& patch) {
    if (patch.area >= kLargestScrap * largest.area) return false;
    if (square(patch.border) <= patch.area) return std::ranges::all_of(patch.triangles, is_inside);
    return patch.is_attached || loose_sheets == LooseSheets::kDrop;
  };
  std::vector<int> kept;
  for (const JoinedPatch& patch : patches) {
    if (!is_scrap(patch)) kept.insert(kept.end(), patch.triangles.begin(), patch.triangles.end());
  }
  std::ranges::sort(kept);
  keep_triangles(kept, solid);
}

/// The closed loops among a patch's border edges. Holes that touch at a vertex come one by one.
std::vector<std::vector<int>> rims_of(const JoinedPatch& patch, const TriangleMesh& mesh,
                                      const std::vector<int>& twins) {
  const auto start_of = [&](int edge) { return mesh.triangles(edge % 3, edge / 3); };
  const auto end_of = [&](int edge) { return mesh.triangles((edge + 1) % 3, edge / 3); };
  std::multimap<int, int> edge_ending_at;
  for (const int t : patch.triangles) {
    for (int edge = 3 * t; edge < 3 * t + 3; ++edge) {
      if (twins[edge] == kBorderEdge) edge_ending_at.emplace(end_of(edge), edge);
    }
  }
  std::vector<std::vector<int>> rims;
  std::vector<int> walk;
  std::map<int, std::ptrdiff_t> step_ending_at;
  while (!edge_ending_at.empty()) {
    auto next = walk.empty() ? edge_ending_at.end() : edge_ending_at.find(start_of(walk.back()));
    if (next == edge_ending_at.end()) {
      walk.clear();
      step_ending_at.clear();
      next = edge_ending_at.begin();
    }
    step_ending_at[next->first] = std::ssize(walk);
    walk.push_back(edge_ending_at.extract(next).mapped());
    const auto closed = step_ending_at.find(start_of(walk.back()));
    if (closed == step_ending_at.end()) continue;
    const auto first = walk.begin() + closed->second;
    for (const int edge : rims.emplace_back(first, walk.end())) step_ending_at.erase(end_of(edge));
    walk.erase(first, walk.end());
  }
  return rims;
}

/// Returns an edge of a hole that is too wide to cap, or -1.
int cap_narrow_holes(CleanMesh& solid) {
  const TriangleMesh& mesh = solid.mesh;
  std::vector<int> twins = twin_edges(mesh);
  if (std::ranges::count(twins, kBorderEdge) == 0) return -1;
  std::vector<int> corners;  // Of the caps, each as the border edge that starts at it.
  for (const JoinedPatch& patch : patches_of(mesh, twins)) {
    for (const std::vector<int>& rim : rims_of(patch, mesh, twins)) {
      std::vector<Vec3> loop(rim.size());
      double length = 0;
      for (std::size_t k = 0; k < rim.size(); ++k) {
        loop[k] = mesh.corner(rim[k] / 3, rim[k] % 3);
        length += (loop[k] - mesh.corner(rim[k] / 3, (rim[k] + 1) % 3)).norm();
      }
      if (square(length) > patch.area) continue;
      std::vector<std::array<int, 3>> cap;
      triangulate(loop, cap);
      for (const auto& [a, b, c] : cap) corners.insert(corners.end(), {rim[a], rim[b], rim[c]});
      for (const int edge : rim) twins[edge] = edge;
    }
  }
  for (Eigen::Matrix3Xi* table : {&solid.mesh.triangles, &solid.source_corners}) {
    const Eigen::VectorXi added = table->reshaped()(corners);
    table->conservativeResize(3, table->cols() + added.size() / 3);
    std::copy_n(added.data(), added.size(), table->data() + table->size() - added.size());
  }
  for (std::size_t k = 0; k < corners.size(); k += 3)
    solid.face_of_triangle.push_back(solid.face_of_triangle[corners[k] / 3]);
  const auto open = std::ranges::find(twins, kBorderEdge);
  return open == twins.end() ? -1 : static_cast<int>(open - twins.begin());
}

}  // namespace

CleanMesh fill_holes(CleanMesh surface) {
  drop_scraps(LooseSheets::kKeep, surface);
  cap_narrow_holes(surface);
  return surface;
}

CleanMesh repaired_solid(CleanMesh solid, const std::string& source) {
  drop_scraps(LooseSheets::kDrop, solid);
  if (const int edge = cap_narrow_holes(solid); edge >= 0) {
    throw InputError(fmt::format("{}: it is open at face {}, so it has no inside. Fill its holes.",
                                 source, solid.face_of_triangle[edge / 3]));
  }
  return solid;
}

}  // namespace sinew
