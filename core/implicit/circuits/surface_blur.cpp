#include "core/implicit/circuits/surface_blur.h"

#include <algorithm>
#include <utility>

#include "core/base/disjoint_sets.h"
#include "core/base/scalar.h"
#include "core/mesh/resample.h"

namespace sinew::implicit {
namespace {

/// Patches of surface. Each edge is listed once, with its lower end first.
struct Patches {
  Positions places;
  std::vector<std::pair<int, int>> edges;
  Eigen::Matrix2Xd sums;  ///< The weighted value and the weight, per vertex of the mesh.
};

void smooth(Patches& patches, int rounds) {
  Eigen::RowVectorXd degrees = Eigen::RowVectorXd::Ones(patches.sums.cols());
  for (const auto& [a, b] : patches.edges) {
    ++degrees[a];
    ++degrees[b];
  }
  Eigen::Matrix2Xd next;
  for (int round = 0; round < rounds; ++round) {
    next = patches.sums;
    for (const auto& [a, b] : patches.edges) {
      next.col(a) += patches.sums.col(b);
      next.col(b) += patches.sums.col(a);
    }
    for (int k = 0; k < next.cols(); ++k) patches.sums.col(k) = next.col(k) / degrees[k];
  }
}

/// The edges between `count` patches that those of their members make, each once.
std::vector<std::pair<int, int>> merged_edges(const Patches& fine, const std::vector<int>& patch_of,
                                              int count) {
  std::vector<std::pair<int, int>> edges;
  edges.reserve(4L * count);
  // Each patch's few edges are chained, from the newest back.
  std::vector<int> newest(count, -1);
  std::vector<int> before;
  before.reserve(edges.capacity());
  for (const auto& [a, b] : fine.edges) {
    const auto [low, high] = std::minmax(patch_of[a], patch_of[b]);
    if (low == high) continue;
    int known = newest[low];
    while (known >= 0 && edges[known].second != high) known = before[known];
    if (known >= 0) continue;
    before.push_back(std::exchange(newest[low], static_cast<int>(edges.size())));
    edges.emplace_back(low, high);
  }
  return edges;
}

/// `spacing` is about the distance between neighbours. A round spreads a value by a little under
/// it.
void blur(Patches& fine, double spacing, double radius) {
  if (radius < 3 * spacing || fine.edges.empty()) {
    return smooth(fine, static_cast<int>(std::lround(2 * square(std::min(radius / spacing, 3.0)))));
  }
  // Only what is joined within a cell merges, so nothing leaks across a gap.
  std::vector<std::int64_t> cells(fine.places.cols());
  for (int k = 0; k < fine.places.cols(); ++k) cells[k] = cell_key(fine.places.col(k), 2 * spacing);
  DisjointSets sets(static_cast<int>(cells.size()));
  for (const auto& [a, b] : fine.edges) {
    if (cells[a] == cells[b]) sets.join(a, b);
  }
  const auto [patch_of, count] = sets.labels();
  Patches coarse{Positions::Zero(3, count), merged_edges(fine, patch_of, count),
                 Eigen::Matrix2Xd::Zero(2, count)};
  Eigen::RowVectorXd members = Eigen::RowVectorXd::Zero(count);
  for (int k = 0; k < fine.places.cols(); ++k) {
    coarse.places.col(patch_of[k]) = fine.places.col(k);
    coarse.sums.col(patch_of[k]) += fine.sums.col(k);
    ++members[patch_of[k]];
  }
  coarse.sums.array().rowwise() /= members.array();
  blur(coarse, 2 * spacing, radius);
  for (int k = 0; k < fine.sums.cols(); ++k) fine.sums.col(k) = coarse.sums.col(patch_of[k]);
  smooth(fine, 3);
}

/// Two triangles in a row that share an edge are a split quad. With one of its diagonals alone the
/// blur would lean, whichever way it happened to be split.
void add_other_diagonals(const TriangleMesh& mesh, std::vector<std::pair<int, int>>& edges) {
  for (int t = 1; t < mesh.triangle_count(); ++t) {
    const auto lone_corner = [&](int own, int other) {
      int lone = -1;
      for (int k = 0; k < 3; ++k) {
        const int v = mesh.triangles(k, own);
        if ((mesh.triangles.col(other).array() == v).any()) continue;
        if (lone >= 0) return -1;
        lone = v;
      }
      return lone;
    };
    const int first = lone_corner(t - 1, t);
    if (first < 0) continue;
    edges.emplace_back(std::minmax(first, lone_corner(t, t - 1)));
    ++t;
  }
}

}  // namespace

Eigen::VectorXd blur_over_surface(const TriangleMesh& mesh, double mean_edge,
                                  const Eigen::VectorXd& values, const Eigen::VectorXd& weights,
                                  double radius, double fallback) {
  Patches patches{mesh.vertices, {}, Eigen::Matrix2Xd(2, mesh.vertex_count())};
  patches.sums << values.cwiseProduct(weights).transpose(), weights.transpose();
  patches.edges.reserve(2L * mesh.triangle_count());
  for (const auto& triangle : mesh.triangles.colwise()) {
    for (int k = 0; k < 3; ++k) {
      if (triangle[k] < triangle[(k + 1) % 3])
        patches.edges.emplace_back(triangle[k], triangle[(k + 1) % 3]);
    }
  }
  add_other_diagonals(mesh, patches.edges);
  // A power of two, so that the cells stay put while the mean edge wavers from frame to frame.
  const double halvings = std::round(std::log2(radius / 2 / mean_edge));
  if (radius > 0) blur(patches, radius / 2 / std::exp2(halvings), radius);
  const auto sums = patches.sums.array();
  return (sums.row(1) > 0).select(sums.row(0) / sums.row(1), fallback).transpose();
}

}  // namespace sinew::implicit
