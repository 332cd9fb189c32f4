#pragma once

#include <utility>
#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// The shortest ways along the edges of a mesh, to which it refers.
class EdgeGeodesics {
 public:
  explicit EdgeGeodesics(const TriangleMesh& mesh);

  /// Of each vertex from the nearest of `starts`, but at most `reach`.
  [[nodiscard]] Eigen::VectorXd distances(const std::vector<int>& starts, double reach) const;

  /// Each vertex on the way, with its distance from `from`. Empty if there is no way.
  [[nodiscard]] std::vector<std::pair<int, double>> path(int from, int to) const;

 private:
  struct Reached {
    Eigen::VectorXd distances;
    std::vector<int> before;  ///< -1 for a start.
  };
  /// It ends early at `goal`, unless that is -1.
  [[nodiscard]] Reached search(const std::vector<int>& starts, double reach, int goal) const;

  const Positions& vertices_;
  std::vector<std::vector<int>> neighbours_;
};

}  // namespace sinew
