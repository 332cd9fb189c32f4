#pragma once

#include <optional>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// `count` evenly spaced points along a polyline.
[[nodiscard]] Points resampled(const Eigen::Ref<const Points>& line, int count);

/// Splits edges at their middles until none is longer than `longest`. The shape is unchanged.
/// Nothing if that would take millions of triangles.
[[nodiscard]] std::optional<TriangleMesh> split_long_edges(TriangleMesh mesh, double longest);

/// Decimation by vertex clustering in cubes of side `cell`. The result need not be manifold.
[[nodiscard]] TriangleMesh cluster_vertices(const TriangleMesh& mesh, double cell);

/// A key that two positions share if they are in one cube of side `cell`, counted from the origin.
/// Unique within a million cubes of it.
[[nodiscard]] inline std::int64_t cell_key(const Vec3& position, double cell) {
  std::int64_t key = 0;
  for (const double x : position) {
    key = key << 20 | (static_cast<std::int64_t>(std::floor(x / cell)) & 0xfffff);
  }
  return key;
}

}  // namespace sinew
