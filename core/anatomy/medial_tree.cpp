#include "core/anatomy/medial_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

#include "core/base/scalar.h"

namespace sinew {
namespace {

using Node = MedialTree::Node;

/// A ball also covers this many voxels around it, so that its rind needs no balls of its own.
constexpr double kRind = 1.5;

/// The voxels inside, deepest first, by a counting sort.
std::vector<int> cells_by_depth(const Solid& solid) {
  constexpr int kLevelsInVoxel = 32;
  constexpr int kLevels = kLevelsInVoxel * Solid::kMostVoxelsAcross;
  const double scale = kLevelsInVoxel / solid.voxel();
  const auto level = [&](int cell) {
    return kLevels - 1 - static_cast<int>(scale * solid.depth(cell));
  };
  std::vector<int> starts(kLevels + 1);
  for (const int cell : solid.cells()) ++starts[level(cell) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> cells(solid.cells().size());
  for (const int cell : solid.cells()) cells[starts[level(cell)]++] = cell;
  return cells;
}

/// Greedily, deepest voxel first. `owners` gets the first ball that covers each voxel.
std::vector<Node> covering_balls(const Solid& solid, std::vector<int>& owners) {
  std::vector<Node> balls;
  for (const int cell : cells_by_depth(solid)) {
    if (owners[cell] >= 0) continue;
    Node ball{{solid.centre(cell), solid.depth(cell)}};
    const double reach = ball.radius / solid.voxel() + kRind;
    const Eigen::Array3i middle = solid.coordinates(cell);
    const Eigen::Array3i low = (middle - static_cast<int>(reach)).max(0);
    const Eigen::Array3i high = (middle + static_cast<int>(reach)).min(solid.sizes().array() - 1);
    for (int z = low.z(); z <= high.z(); ++z) {
      for (int y = low.y(); y <= high.y(); ++y) {
        const double left = square(reach) - square(z - middle.z()) - square(y - middle.y());
        if (left < 0) continue;
        const int half = static_cast<int>(std::sqrt(left));
        const int row = solid.strides().dot(Eigen::Vector3i(0, y, z));
        const int last = std::min(middle.x() + half, high.x());
        for (int x = std::max(middle.x() - half, 0); x <= last; ++x) {
          if (owners[row + x] >= 0 || solid.depth(row + x) == 0) continue;
          owners[row + x] = static_cast<int>(balls.size());
          ball.volume += square(solid.voxel()) * solid.voxel();
        }
      }
    }
    balls.push_back(ball);
  }
  return balls;
}

/// For each ball, those that it touches, with the greatest depth at which they do.
std::vector<std::map<int, double>> contacts(const Solid& solid, const std::vector<int>& owners,
                                            std::size_t count) {
  std::vector<std::map<int, double>> widths(count);
  for (const int cell : solid.cells()) {
    for (const int stride : solid.strides()) {
      const int own = owners[cell];
      const int other = owners[cell + stride];
      if (other < 0 || other == own) continue;
      double& width = widths[own][other];
      width = std::max(width, std::min(solid.depth(cell), solid.depth(cell + stride)));
      widths[other][own] = width;
    }
  }
  return widths;
}

/// The nearest of `placed` to a ball.
int nearest_ball(const std::vector<Node>& placed, const Ball& ball) {
  const auto gap = [&](const Node& node) {
    return (node.centre - ball.centre).norm() - node.radius;
  };
  return static_cast<int>(std::ranges::min_element(placed, {}, gap) - placed.begin());
}

}  // namespace

// Dijkstra's algorithm, with costs that keep paths in the thick of the solid.
MedialTree::MedialTree(const Solid& solid) {
  std::vector<int> owners(solid.cell_count(), -1);
  const std::vector<Node> balls = covering_balls(solid, owners);
  const std::vector<std::map<int, double>> widths = contacts(solid, owners, balls.size());
  std::vector<bool> is_placed(balls.size());
  using Step = std::tuple<double, int, int, double>;  // Its cost, ball, parent and width.
  for (int seed = 0; seed < std::ssize(balls); ++seed) {
    if (is_placed[seed]) continue;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> steps;
    steps.emplace(0, seed, seed == 0 ? -1 : nearest_ball(nodes_, balls[seed]), 0);
    while (!steps.empty()) {
      const auto [cost, ball, parent, width] = steps.top();
      steps.pop();
      if (is_placed[ball]) continue;
      is_placed[ball] = true;
      for (const auto& [other, between] : widths[ball]) {
        const double length = (balls[other].centre - balls[ball].centre).norm();
        if (!is_placed[other])
          steps.emplace(cost + length / square(between), other, size(), between);
      }
      nodes_.push_back({balls[ball], parent, width, balls[ball].volume});
    }
  }
  for (const Node& node : nodes_) {
    volume_ += node.volume;
    centroid_ += node.volume * node.centre;
  }
  centroid_ /= volume_;
  for (const Node& node : nodes_) {
    spread_ += node.volume * ((node.centre - centroid_).squaredNorm() + 0.6 * square(node.radius));
    box_.extend(Vec3(node.centre.array() - node.radius));
    box_.extend(Vec3(node.centre.array() + node.radius));
  }
  spread_ = std::sqrt(spread_ / volume_);
}

std::vector<int> MedialTree::path(int from, int to) const {
  std::vector<int> rising = {from};
  std::vector<int> falling = {to};
  while (rising.back() != falling.back()) {
    std::vector<int>& later = rising.back() > falling.back() ? rising : falling;
    later.push_back(nodes_[later.back()].parent);
  }
  rising.insert(rising.end(), falling.rbegin() + 1, falling.rend());
  return rising;
}

std::vector<MedialTree::Branch> MedialTree::branches_around(const Ball& cut) const {
  const auto distance = [&](int node) { return (nodes_[node].centre - cut.centre).squaredNorm(); };
  std::vector<Branch> branches;
  std::vector<int> branch_of(nodes_.size(), -1);
  for (int k = 0; k < size(); ++k) {
    const Node& node = nodes_[k];
    if (distance(k) < square(cut.radius)) continue;
    branch_of[k] = node.parent >= 0 ? branch_of[node.parent] : -1;
    if (branch_of[k] < 0) {
      branch_of[k] = static_cast<int>(branches.size());
      branches.push_back({.thickest = k, .farthest = k});
    }
    Branch& branch = branches[branch_of[k]];
    branch.volume += node.volume;
    branch.bottom = std::min(branch.bottom, node.centre.y() - node.radius);
    branch.centroid += node.volume * node.centre;
    if (node.radius > nodes_[branch.thickest].radius) branch.thickest = k;
    if (distance(k) > distance(branch.farthest)) branch.farthest = k;
  }
  for (Branch& branch : branches) branch.centroid /= branch.volume;
  std::ranges::stable_sort(branches, std::greater{}, &Branch::volume);
  return branches;
}

}  // namespace sinew
