#include "core/mesh/edge_paths.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace sinew {

EdgeGeodesics::EdgeGeodesics(const TriangleMesh& mesh)
    : vertices_(mesh.vertices), neighbours_(mesh.vertex_count()) {
  for (const auto triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      std::vector<int>& own = neighbours_[triangle[k]];
      own.insert(own.end(), {triangle[(k + 1) % 3], triangle[(k + 2) % 3]});
    }
  }
}

EdgeGeodesics::ShortestPathTree EdgeGeodesics::search(const std::vector<int>& starts, double reach,
                                                      int goal) const {
  ShortestPathTree tree{Eigen::VectorXd::Constant(vertices_.cols(), reach),
                        std::vector<int>(neighbours_.size(), -1)};
  using QueueEntry = std::pair<double, int>;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> front;
  for (const int start : starts) {
    tree.distances[start] = 0;
    front.emplace(0, start);
  }
  while (!front.empty() && front.top().second != goal) {
    const auto [distance, vertex] = front.top();
    front.pop();
    if (distance > tree.distances[vertex]) continue;
    for (const int next : neighbours_[vertex]) {
      const double further = distance + (vertices_.col(next) - vertices_.col(vertex)).norm();
      if (!(further < tree.distances[next])) continue;
      tree.distances[next] = further;
      tree.before[next] = vertex;
      front.emplace(further, next);
    }
  }
  return tree;
}

Eigen::VectorXd EdgeGeodesics::distances(const std::vector<int>& starts, double reach) const {
  return search(starts, reach, -1).distances;
}

std::vector<std::pair<int, double>> EdgeGeodesics::path(int from, int to) const {
  const ShortestPathTree tree = search({from}, HUGE_VAL, to);
  std::vector<std::pair<int, double>> way;
  if (std::isinf(tree.distances[to])) return way;
  for (int vertex = to; vertex >= 0; vertex = tree.before[vertex])
    way.emplace_back(vertex, tree.distances[vertex]);
  std::ranges::reverse(way);
  return way;
}

}  // namespace sinew
