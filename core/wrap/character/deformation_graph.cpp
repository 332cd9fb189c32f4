#include "core/wrap/character/deformation_graph.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/base/parallel.h"
#include "core/solve/laplacian.h"

namespace sinew {
namespace {

constexpr double kNodeReach = 2;  // In spacings.
/// The weight of its neighbours' turns in a node's own, which resists bending and twisting.
constexpr double kTurnSmoothing = 0.3;
/// The share of the way to its usual scale that a node goes at each step.
constexpr double kScaleReturn = 0.03;

/// Dijkstra's search over a small patch, whose cost does not grow with the mesh.
class PatchSearch {
 public:
  explicit PatchSearch(const BodyProxy& proxy)
      : proxy_(proxy), distances_(proxy.count(), HUGE_VAL) {}

  /// Each vertex within `reach` of `start`, with its distance.
  std::vector<std::pair<int, double>> around(int start, double reach) {
    std::vector<std::pair<int, double>> found;
    using Arrival = std::pair<double, int>;
    std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> front;
    distances_[start] = 0;
    front.emplace(0, start);
    while (!front.empty()) {
      const auto [distance, vertex] = front.top();
      front.pop();
      if (distance > distances_[vertex]) continue;
      found.emplace_back(vertex, distance);
      for (const int near : proxy_.neighbours[vertex]) {
        const double further = distance + (proxy_.at(near) - proxy_.at(vertex)).norm();
        if (further >= std::min(reach, distances_[near])) continue;
        distances_[near] = further;
        front.emplace(further, near);
      }
    }
    for (const auto& [vertex, distance] : found) distances_[vertex] = HUGE_VAL;
    return found;
  }

 private:
  const BodyProxy& proxy_;
  std::vector<double> distances_;
};

/// One step from `turn` towards the rotation nearest `matrix`, after Müller et al., "A Robust
/// Method to Extract the Rotational Part of Deformations", 2016.
Eigen::Quaterniond turned_towards(const Eigen::Quaterniond& turn, const Mat3& matrix) {
  const Mat3 rotation = turn.toRotationMatrix();
  Vec3 torque = Vec3::Zero();
  for (int axis = 0; axis < 3; ++axis) torque += rotation.col(axis).cross(matrix.col(axis));
  const Vec3 half = torque / (2 * std::max(rotation.cwiseProduct(matrix).sum(), torque.norm()));
  if (!half.allFinite()) return turn;
  return (Eigen::Quaterniond(1, half.x(), half.y(), half.z()) * turn).normalized();
}

}  // namespace

std::vector<int> spaced_vertices(const BodyProxy& proxy, const Eigen::VectorXd& spacings) {
  PatchSearch search(proxy);
  std::vector<bool> is_covered(proxy.count());
  std::vector<int> chosen;
  // Only open vertices can be matched, so they come first.
  for (const bool is_open : {true, false}) {
    for (int vertex = 0; vertex < proxy.count(); ++vertex) {
      if (is_covered[vertex] || proxy.is_open[vertex] != is_open) continue;
      chosen.push_back(vertex);
      for (const auto& [near, distance] : search.around(vertex, spacings[vertex]))
        is_covered[near] = true;
    }
  }
  return chosen;
}

DeformationGraph::DeformationGraph(const BodyProxy& proxy, const Eigen::VectorXd& spacings)
    : influences_(proxy.count()) {
  PatchSearch search(proxy);
  for (const int vertex : spaced_vertices(proxy, spacings)) {
    const double reach = kNodeReach * spacings[vertex];
    for (const auto& [near, distance] : search.around(vertex, reach))
      influences_[near].push_back({size(), std::pow(1 - square(distance / reach), 3)});
    nodes.push_back({vertex, proxy.at(vertex), proxy.at(vertex)});
  }
  std::vector<int> owners(proxy.count());
  for (int vertex = 0; vertex < proxy.count(); ++vertex) {
    double total = 0;
    for (const Influence& influence : influences_[vertex]) total += influence.weight;
    for (Influence& influence : influences_[vertex]) influence.weight /= total;
    owners[vertex] = node_at(vertex);
  }
  for (int vertex = 0; vertex < proxy.count(); ++vertex) {
    for (const int near : proxy.neighbours[vertex]) join(owners[vertex], owners[near]);
  }
  for (int node = 0; node < size(); ++node) {
    for (const Influence& influence : influences_[nodes[node].vertex]) join(node, influence.index);
  }
}

void DeformationGraph::join(int a, int b) {
  if (a == b || std::ranges::count(nodes[a].neighbours, b) > 0) return;
  nodes[a].neighbours.push_back(b);
  nodes[b].neighbours.push_back(a);
}

void DeformationGraph::fuse(const std::vector<int>& members, const std::vector<int>& partners) {
  if (members.empty() || partners.empty()) return;
  Positions places(3, partners.size());
  for (int k = 0; k < places.cols(); ++k) places.col(k) = nodes[partners[k]].rest;
  const NearbySites sites(places);
  for (const int node : members) {
    for (const Influence& near : sites.around(nodes[node].rest)) join(node, partners[near.index]);
  }
}

void DeformationGraph::set_pulls(const Eigen::VectorXd& pulls) {
  pulls_ = pulls;
  std::vector<Entry<double>> entries;
  for (int node = 0; node < size(); ++node) {
    entries.push_back({node, node, pulls[node]});
    for (const int near : nodes[node].neighbours) {
      if (near < node) add_spring(node, near, 1, entries);
    }
  }
  solver_ = SparseSolver(entries, std::vector<bool>(size()));
}

void DeformationGraph::place(const Positions& goals) {
  std::vector<Mat3> maps(size());
  for (int k = 0; k < size(); ++k) maps[k] = nodes[k].scale * nodes[k].turn.toRotationMatrix();
  VectorField steps = VectorField::Zero(4, size());
  parallel_for(size(), 512, [&](int k) {
    const Node& node = nodes[k];
    Vec3 force = pulls_[k] * (goals.col(k) - node.place);
    for (const int near : node.neighbours) {
      force += 0.5 * (maps[k] + maps[near]) * (node.rest - nodes[near].rest) -
               (node.place - nodes[near].place);
    }
    steps.col(k).head<3>() = force;
  });
  solver_.solve(steps);
  for (int k = 0; k < size(); ++k) nodes[k].place += steps.col(k).head<3>();
}

void DeformationGraph::fit_turns() {
  std::vector<Mat3> rotations(size());
  for (int k = 0; k < size(); ++k) rotations[k] = nodes[k].turn.toRotationMatrix();
  Eigen::VectorXd scales(size());
  parallel_for(size(), 512, [&](int k) {
    Node& node = nodes[k];
    Mat3 covariance = Mat3::Zero();
    Mat3 around = Mat3::Zero();
    double before = 0;
    double after = 0;
    for (const int near : node.neighbours) {
      const Vec3 rest = nodes[near].rest - node.rest;
      const Vec3 edge = nodes[near].place - node.place;
      covariance.noalias() += edge * rest.transpose();
      around += rotations[near];
      before += rest.squaredNorm();
      after += edge.squaredNorm();
    }
    scales[k] = node.scale;
    if (!(before * after > 0)) return;
    covariance = covariance / std::sqrt(before * after) +
                 kTurnSmoothing / 3 * around / static_cast<double>(node.neighbours.size());
    node.turn = turned_towards(turned_towards(node.turn, covariance), covariance);
    // The ratio of RMS lengths, which unlike least squares does not shrink where the fit is poor.
    scales[k] = std::sqrt(after / before);
  });
  for (int k = 0; k < size(); ++k) {
    Node& node = nodes[k];
    double sum = scales[k];
    for (const int near : node.neighbours) sum += scales[near];
    node.scale = std::lerp(sum / static_cast<double>(node.neighbours.size() + 1), node.usual_scale,
                           kScaleReturn);
  }
}

Eigen::Affine3d DeformationGraph::map_at(int vertex) const {
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  map.affine().setZero();
  for (const auto& [index, weight] : influences_[vertex]) {
    const Node& node = nodes[index];
    map.linear() += weight * node.scale * node.turn.toRotationMatrix();
    map.translation() += weight * node.move(Vec3::Zero());
  }
  return map;
}

int DeformationGraph::node_at(int vertex) const {
  return std::ranges::max(influences_[vertex], {}, &Influence::weight).index;
}

}  // namespace sinew
