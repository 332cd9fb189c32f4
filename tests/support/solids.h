#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "core/mesh/triangle_mesh.h"

// Measures of meshes as they are given, with no welding or rewinding.
namespace sinew::test {

inline TriangleMesh fan_triangles(const Geometry& mesh) {
  TriangleMesh fans{mesh.positions(),
                    Eigen::Matrix3Xi(3, std::ssize(mesh.corners) - 2L * mesh.element_count())};
  for (int face = 0, t = 0; face < mesh.element_count(); ++face) {
    const auto loop = mesh.element(face);
    for (std::size_t k = 2; k < loop.size(); ++k)
      fans.triangles.col(t++) << loop[0], loop[k - 1], loop[k];
  }
  return fans;
}

/// Negative if it faces inwards.
inline double volume_of(const TriangleMesh& mesh) {
  double volume = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t)
    volume += (mesh.centre(t) - mesh.vertices.col(0)).dot(mesh.vector_area(t)) / 3;
  return volume;
}

inline double volume_of(const Geometry& mesh) { return volume_of(fan_triangles(mesh)); }

/// Every edge has a twin.
inline bool is_closed(const TriangleMesh& mesh) { return std::ranges::min(twin_edges(mesh)) >= 0; }

/// Every edge is used once in each direction.
inline bool is_closed(const Geometry& mesh) {
  std::map<std::pair<int, int>, int> uses;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto loop = mesh.element(face);
    for (std::size_t k = 0; k < loop.size(); ++k) ++uses[{loop[k], loop[(k + 1) % loop.size()]}];
  }
  for (const auto& [edge, count] : uses) {
    if (count != 1 || !uses.contains({edge.second, edge.first})) return false;
  }
  return true;
}

inline int piece_count(const Geometry& mesh) { return vertex_pieces(fan_triangles(mesh)).second; }

}  // namespace sinew::test
