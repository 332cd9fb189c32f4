#pragma once

#include <vector>

#include "core/creature/skin/forces.h"
#include "core/creature/skin/inner_bodies.h"

namespace sinew {

/// A strand of fat from a vertex of the skin to its foot on an organ.
struct FatConnection {
  int inner_body = 0;
  Eigen::Vector3i corners;  ///< The organ's vertices around the foot,
  Vec3 shares;              ///< and their barycentric weights.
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
  double hold = 0;       ///< The sum of their weights: 1, fading to 0 at the reach.
  double thickness = 0;  ///< The length of the shortest.
  double gap = 0;        ///< No organ is nearer at rest,
  std::vector<std::pair<int, double>> sunk;  ///< but for these, with their negative distances.
};

/// What fills the void between the skin and the organs. Found once, at rest.
struct Fat {
  Fat(const SkinMesh& skin, const std::vector<InnerBody>& inner_bodies,
      const std::vector<PosedInnerBody>& rest, const SkinOptions& options);

  /// The least signed distance that a vertex may have from an organ. At rest it has no less.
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
  // For each organ.
  std::vector<double> least_gaps;
  std::vector<bool> is_connected;
  std::vector<int> hosts;  ///< If it is, the vertex whose foot is nearest its middle.
};

}  // namespace sinew
