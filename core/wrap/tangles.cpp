#include "core/wrap/tangles.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/geometry/errors.h"
#include "core/wrap/self_crossings.h"

namespace sinew {
namespace {

/// A triangle is folding if its normal has turned so far from its rest normal, as a cosine.
constexpr double kFoldingCosine = 0.1;
constexpr int kUntanglingRounds = 5;  // Each looks for crossings afresh.
constexpr int kPassesPerRound = 12;

double longest_edge(const TriangleMesh& mesh, int t) {
  double longest = 0;
  for (int k = 0; k < 3; ++k)
    longest = std::max(longest, (mesh.corner(t, k) - mesh.corner(t, (k + 1) % 3)).norm());
  return longest;
}

}  // namespace

Eigen::Matrix<double, 3, 2> RestShape::sides(int triangle) const {
  const auto corners = mesh.triangles.col(triangle);
  const Mat3 map = (maps[corners[0]] + maps[corners[1]] + maps[corners[2]]) / 3;
  Eigen::Matrix<double, 3, 2> own;
  for (int k = 0; k < 2; ++k)
    own.col(k) = map * (mesh.corner(triangle, k + 1) - mesh.corner(triangle, 0));
  return own;
}

Tangles::Tangles(const RestShape& rest, const TriangleMesh& target)
    : rest_(rest),
      piece_of_(vertex_pieces(rest.mesh).first),
      was_crossed_(rest.mesh.vertex_count()) {
  for (const SelfCrossing& crossing : self_crossings(rest.mesh)) {
    const int a = piece_of_[rest.mesh.triangles(0, crossing.first)];
    const int b = piece_of_[rest.mesh.triangles(0, crossing.second)];
    if (a != b) {
      crossed_pieces_.insert(std::minmax(a, b));
      continue;
    }
    for (const int t : {crossing.first, crossing.second}) {
      for (const int vertex : rest.mesh.triangles.col(t)) was_crossed_[vertex] = true;
    }
  }
  const std::vector<SelfCrossing> own = self_crossings(target);
  target_crossings_.resize(3, std::ssize(own));
  target_edges_.resize(std::ssize(own));
  for (int k = 0; k < std::ssize(own); ++k) {
    target_crossings_.col(k) = own[k].place;
    target_edges_[k] =
        std::min(longest_edge(target, own[k].first), longest_edge(target, own[k].second));
  }
  if (!own.empty()) target_sites_.emplace(target_crossings_);
}

std::vector<std::pair<int, int>> Tangles::new_crossings(const Positions& wrapped) const {
  const TriangleMesh mesh{wrapped, rest_.mesh.triangles};
  const auto was_crossed = [&](int t) {
    return std::ranges::any_of(mesh.triangles.col(t), [&](int v) { return was_crossed_[v]; });
  };
  std::vector<std::pair<int, int>> pairs;
  for (const auto& [first, second, place] : self_crossings(mesh)) {
    if (crossed_pieces_.contains(std::minmax(piece_of_[mesh.triangles(0, first)],
                                             piece_of_[mesh.triangles(0, second)])) ||
        (was_crossed(first) && was_crossed(second)))
      continue;
    if (target_sites_) {
      const int site = target_sites_->nearest(place);
      if ((target_crossings_.col(site) - place).norm() < target_edges_[site]) continue;
    }
    pairs.emplace_back(first, second);
  }
  return pairs;
}

double Tangles::untangle(Positions& wrapped, const std::vector<bool>& held,
                         const std::stop_token& stop) const {
  const TriangleMesh& rest = rest_.mesh;
  const NeighbourLists neighbours = edge_neighbours(rest);
  Positions normals(3, rest.triangle_count());
  parallel_for(rest.triangle_count(), 2048,
               [&](int t) { normals.col(t) = rest_.vector_area(t).normalized(); });
  TriangleMesh mesh{std::move(wrapped), rest.triangles};
  const auto folded = indices_where(
      mesh.triangle_count(), [&](int t) { return mesh.vector_area(t).dot(normals.col(t)) < 0; });
  const auto restore = [&](int vertex) {
    Vec3 sum = Vec3::Zero();
    for (const int near : neighbours[vertex]) {
      sum += mesh.vertices.col(near) + 0.5 * (rest_.maps[vertex] + rest_.maps[near]) *
                                           (rest.vertices.col(vertex) - rest.vertices.col(near));
    }
    mesh.vertices.col(vertex) =
        (mesh.vertices.col(vertex) + sum / static_cast<double>(neighbours[vertex].size())) / 2;
  };
  for (int round = 0; round < kUntanglingRounds; ++round) {
    throw_if_stopped(stop);
    const std::vector<std::pair<int, int>> crossings = new_crossings(mesh.vertices);
    for (int pass = 0; pass < kPassesPerRound; ++pass) {
      std::vector<int> triangles = indices_where(mesh.triangle_count(), [&](int t) {
        const Vec3 area = mesh.vector_area(t);
        return area.dot(normals.col(t)) < kFoldingCosine * area.norm() && !normals.col(t).isZero();
      });
      for (std::size_t k = 0; pass < 2 * (round + 1) && k < crossings.size(); ++k)
        triangles.insert(triangles.end(), {crossings[k].first, crossings[k].second});
      if (triangles.empty()) break;
      std::set<int> patch;
      for (const int t : triangles)
        patch.insert(rest.triangles.col(t).begin(), rest.triangles.col(t).end());
      // A tangle that lasts needs more room to open.
      for (int ring = 0; ring < (round + 1) / 2; ++ring) {
        for (const int vertex : std::vector(patch.begin(), patch.end()))
          patch.insert(neighbours[vertex].begin(), neighbours[vertex].end());
      }
      for (const int vertex : patch) {
        if (!held[vertex]) restore(vertex);
      }
    }
    if (crossings.empty() && round > 0) break;
  }
  wrapped = std::move(mesh.vertices);
  return static_cast<double>(folded.size()) / rest.triangle_count();
}

}  // namespace sinew
