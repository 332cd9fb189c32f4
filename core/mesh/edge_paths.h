#pragma once

#include <utility>
#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// Approximate geodesics along a mesh's edges, by Dijkstra's algorithm. It refers to the mesh.
class EdgeGeodesics {
 public:
  explicit EdgeGeodesics(const TriangleMesh& mesh);

  /// The distance of each vertex from the nearest of `starts`, but at most `reach`.
  [[nodiscard]] Eigen::VectorXd distances(const std::vector<int>& starts, double reach) const;

  /// Each vertex on the shortest path, with its distance from `from`. Empty if there is none.
  [[nodiscard]] std::vector<std::pair<int, double>> path(int from, int to) const;

 private:
  struct ShortestPathTree {
    Eigen::VectorXd distances;
    std::vector<int> before;  ///< Each vertex's predecessor, or -1 for a start.
  };
  /// It ends early at `goal`, unless that is -1.
  [[nodiscard]] ShortestPathTree search(const std::vector<int>& starts, double reach,
                                        int goal) const;

  const Positions& vertices_;
  std::vector<std::vector<int>> neighbours_;
};

}  // namespace sinew
