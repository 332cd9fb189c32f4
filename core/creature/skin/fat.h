#pragma once

#include <vector>

#include "core/creature/skin/forces.h"
#include "core/creature/skin/inner_bodies.h"

namespace sinew {

/// A strand of fat from a vertex of the skin to its foot, a point on an inner body.
struct FatConnection {
  int inner_body = 0;
  Eigen::Vector3i corners;  ///< The inner body's triangle that holds the foot.
  Vec3 shares;              ///< The foot's barycentric coordinates.
  Vec3 span;                ///< From the vertex to the foot, at rest.
  double weight = 0;

  [[nodiscard]] Mat3 triangle(const Positions& vertices) const {
    Mat3 result;
    for (int k = 0; k < 3; ++k) result.col(k) = vertices.col(corners[k]);
    return result;
  }
};

/// The fat under one vertex.
struct FatColumn {
  std::vector<FatConnection> connections;
  double hold = 0;       ///< The sum of the connections' weights: 1, fading to 0 at the reach.
  double thickness = 0;  ///< The length of the shortest connection.
  double gap = 0;        ///< No inner body is nearer at rest, except those in `sunk`.
  /// The inner bodies that the vertex is inside at rest, with its negative distance from each.
  std::vector<std::pair<int, double>> sunk;
};

/// What fills the void between the skin and the inner bodies. Found once, at rest.
struct Fat {
  Fat(const SkinMesh& skin, const std::vector<InnerBody>& inner_bodies,
      const std::vector<PosedInnerBody>& rest, const SkinOptions& options);

  /// The least signed distance that a vertex may have from an inner body. It holds at rest.
  [[nodiscard]] double clearance(int vertex, int inner_body, double fat_keep) const {
    const FatColumn& column = columns[vertex];
    for (const auto& [inside, distance] : column.sunk) {
      if (inside == inner_body) return distance;
    }
    return fat_keep * std::max(least_gaps[inner_body], is_connected[inner_body] ? column.gap : 0);
  }

  [[nodiscard]] std::size_t byte_size() const;

  double reach = 0;  ///< In scene units.
  std::vector<FatColumn> columns;
  std::vector<double> least_gaps;  ///< Per inner body: the least gap that the skin keeps from it.
  std::vector<bool> is_connected;  ///< Per inner body: whether any fat ends on it.
  std::vector<int> hosts;          ///< Per connected body: the vertex with the most central foot.
};

}  // namespace sinew
