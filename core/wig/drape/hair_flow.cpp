#include "core/wig/drape/hair_flow.h"

#include <algorithm>
#include <array>
#include <queue>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/spatial/nearest_points.h"

namespace sinew {
namespace {

using Neighbours = std::vector<std::vector<int>>;

constexpr int kFlowNeighbours = 16;
/// A step sideways costs this share of one down, so the flow in a curtain of hair is straight down.
constexpr double kSidewaysCost = 0.3;
/// How strongly a node prefers the parents that lie back along its strands.
constexpr double kFlowAlignment = 4;
constexpr int kFlowSmoothingPasses = 3;

Neighbours mutual_neighbours(const Positions& places) {
  const NearestPoints<3> tree(places.cast<float>());
  Neighbours neighbours(places.cols());
  for (int node = 0; node < places.cols(); ++node) {
    std::array<NearestPoints<3>::Match, kFlowNeighbours + 1> matches{};
    const int found = tree.nearest(places.col(node).cast<float>(), matches);
    for (const auto& match : std::span(matches).first(found)) {
      if (match.index == node) continue;
      neighbours[node].push_back(match.index);
      neighbours[match.index].push_back(node);
    }
  }
  for (std::vector<int>& own : neighbours) {
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
  }
  return neighbours;
}

double flow_cost(const Vec3& step) {
  return step.cwiseProduct(Vec3(kSidewaysCost, 1, kSidewaysCost)).norm();
}

/// Joins the two nearest nodes of which only one has a cost, and returns that one.
int bridge_gap(const Positions& places, const std::vector<double>& costs, Neighbours& neighbours) {
  std::array<std::vector<int>, 2> sides;
  for (int node = 0; node < places.cols(); ++node)
    sides[costs[node] < HUGE_VAL ? 0 : 1].push_back(node);
  const NearestPoints<3> reached(places(Eigen::all, sides[0]).cast<float>());
  const auto nearest = [&](int node) { return reached.nearest(places.col(node).cast<float>()); };
  const int far = std::ranges::min(sides[1], {}, [&](int node) { return nearest(node).distance; });
  const int near = sides[0][nearest(far).index];
  neighbours[near].push_back(far);
  neighbours[far].push_back(near);
  return near;
}

/// Dijkstra's algorithm. It returns each node's cost, and lists the free ones from the cheapest.
std::vector<double> search_from_roots(const Positions& places, const std::vector<bool>& is_held,
                                      Neighbours& neighbours, std::vector<int>& order) {
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<double> costs(places.cols(), HUGE_VAL);
  const auto reach = [&](int node, double cost) {
    if (cost >= costs[node]) return;
    costs[node] = cost;
    queue.emplace(cost, node);
  };
  const auto spread = [&](int node) {
    for (const int next : neighbours[node])
      reach(next, costs[node] + flow_cost(places.col(next) - places.col(node)));
  };
  for (int node = 0; node < places.cols(); ++node) {
    if (is_held[node]) reach(node, 0);
  }
  for (auto left = places.cols(); left > 0;) {
    if (queue.empty()) spread(bridge_gap(places, costs, neighbours));
    const auto [cost, node] = queue.top();
    queue.pop();
    if (cost > costs[node]) continue;
    --left;
    if (!is_held[node]) order.push_back(node);
    spread(node);
  }
  return costs;
}

}  // namespace

HairFlow::HairFlow(const Positions& places, const std::vector<bool>& is_held,
                   const Positions& known)
    : parents(places.cols()), directions(Positions::Zero(3, places.cols())) {
  Neighbours neighbours = mutual_neighbours(places);
  const std::vector<double> costs = search_from_roots(places, is_held, neighbours, order);
  std::vector<bool> is_placed = is_held;
  for (const int node : order) {
    double total = 0;
    for (const int other : neighbours[node]) {
      if (!is_placed[other]) continue;
      // Upwind weights: the square of how fast the cost rises from there.
      const Vec3 step = places.col(node) - places.col(other);
      double weight = (square(costs[node] - costs[other]) + 1e-18) / (step.squaredNorm() + 1e-12);
      if (known.cols() > 0)
        weight *= std::exp(kFlowAlignment * step.normalized().dot(known.col(node)));
      parents[node].push_back({other, weight});
      total += weight;
    }
    for (Parent& parent : parents[node]) parent.weight /= total;
    directions.col(node) = places.col(node) - inherited(places, node);
    is_placed[node] = true;
  }
  for (int pass = 0; pass < kFlowSmoothingPasses; ++pass) {
    const Positions before = directions;
    for (const int node : order) {
      for (const int other : neighbours[node]) directions.col(node) += before.col(other);
      directions.col(node) /= static_cast<double>(neighbours[node].size() + 1);
    }
  }
  for (const int node : order) {
    auto direction = directions.col(node);
    direction.normalize();
    if (known.cols() == 0) continue;
    direction = ((1 - known.col(node).norm()) * direction + known.col(node)).normalized();
  }
}

}  // namespace sinew
