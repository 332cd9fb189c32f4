#include "core/wrap/neighbourhoods.h"

#include <algorithm>
#include <array>

#include "core/base/scalar.h"

namespace sinew {

NeighbourLists edge_neighbours(const TriangleMesh& mesh) {
  NeighbourLists neighbours(mesh.vertex_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      std::vector<int>& list = neighbours[triangle[k]];
      for (const int other : {triangle[(k + 1) % 3], triangle[(k + 2) % 3]}) {
        if (std::ranges::find(list, other) == list.end()) list.push_back(other);
      }
    }
  }
  return neighbours;
}

std::vector<int> vertices_of(const TriangleMesh& mesh, const std::vector<int>& triangles) {
  const TriangleMesh part = submesh(mesh, triangles);
  std::vector<int> vertices(part.vertex_count());
  for (int k = 0; k < part.triangle_count(); ++k) {
    for (int corner = 0; corner < 3; ++corner)
      vertices[part.triangles(corner, k)] = mesh.triangles(corner, triangles[k]);
  }
  return vertices;
}

NearbySites::NearbySites(const Positions& sites)
    : centre_(sites.rowwise().mean()),
      size_(std::max(bounds(sites).diagonal().norm(), 1e-30)),
      index_(((sites.colwise() - centre_) / size_).cast<float>()) {}

int NearbySites::nearest(const Vec3& place) const {
  return index_.nearest(((place - centre_) / size_).cast<float>()).index;
}

std::vector<Influence> NearbySites::around(const Vec3& place) const {
  constexpr double kRounding = 1e-7;
  std::array<NearestPoints<3>::Match, 24> matches{};
  const int found = index_.nearest(((place - centre_) / size_).cast<float>(), matches);
  if (found == 0) return {{0, 1}};
  // Franke and Nielson's weights, which reach zero at the farthest site.
  const double reach = 1.001 * matches[found - 1].distance + 2 * kRounding;
  std::vector<Influence> influences(found);
  double total = 0;
  for (int k = 0; k < found; ++k) {
    influences[k] = {matches[k].index, square(reach / (matches[k].distance + kRounding) - 1)};
    total += influences[k].weight;
  }
  for (Influence& influence : influences) influence.weight /= total;
  return influences;
}

}  // namespace sinew
