#pragma once

#include <span>
#include <vector>

#include "core/mesh/triangle_mesh.h"
#include "core/spatial/nearest_points.h"

namespace sinew {

using NeighbourLists = std::vector<std::vector<int>>;

/// The vertices that share an edge with each vertex.
[[nodiscard]] NeighbourLists edge_neighbours(const TriangleMesh& mesh);

/// The number in `mesh` of each vertex of `submesh(mesh, triangles)`.
[[nodiscard]] std::vector<int> vertices_of(const TriangleMesh& mesh,
                                           const std::vector<int>& triangles);

/// The numbers below `count` that pass `test`.
template <class Test>
[[nodiscard]] std::vector<int> indices_where(Eigen::Index count, const Test& test) {
  std::vector<int> passed;
  for (int index = 0; index < count; ++index) {
    if (test(index)) passed.push_back(index);
  }
  return passed;
}

struct Influence {
  int index;
  double weight;
};

/// Finds the sites around a place, for Shepard's inverse-distance interpolation.
class NearbySites {
 public:
  /// There must be a site.
  explicit NearbySites(const Positions& sites);

  [[nodiscard]] int nearest(const Vec3& place) const;
  /// The weights sum to 1, and change continuously with the place.
  [[nodiscard]] std::vector<Influence> around(const Vec3& place) const;

 private:
  Vec3 centre_;
  double size_;
  NearestPoints<3> index_;
};

}  // namespace sinew
