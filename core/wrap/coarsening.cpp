#include "core/wrap/coarsening.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/wrap/neighbourhoods.h"

namespace sinew {
namespace {

/// Picks seeds of which no two share an edge, and returns the nearest one to each vertex.
std::vector<int> nearest_seeds(const TriangleMesh& mesh, const NeighbourLists& neighbours) {
  std::vector<int> seed_of(mesh.vertex_count(), -1);
  std::vector<double> gaps(mesh.vertex_count(), HUGE_VAL);
  for (int seed = 0; seed < mesh.vertex_count(); ++seed) {
    if (seed_of[seed] >= 0) continue;
    seed_of[seed] = seed;
    for (const int near : neighbours[seed]) {
      // The margin settles ties, which regular meshes are full of, the same way in any units.
      const double gap = (mesh.vertices.col(near) - mesh.vertices.col(seed)).norm();
      if (gap > 0.99 * gaps[near]) continue;
      gaps[near] = gap;
      seed_of[near] = seed;
    }
  }
  return seed_of;
}

}  // namespace

Coarsening::Coarsening(const TriangleMesh& fine)
    : coarse_of_fine_(fine.vertex_count(), -1), neighbours_(edge_neighbours(fine)) {
  const std::vector<int> seed_of = nearest_seeds(fine, neighbours_);
  std::vector<int> corners;
  for (const auto& triangle : fine.triangles.colwise()) {
    const int a = seed_of[triangle[0]];
    const int b = seed_of[triangle[1]];
    const int c = seed_of[triangle[2]];
    if (a == b || b == c || c == a) continue;
    for (const int seed : {a, b, c}) {
      if (coarse_of_fine_[seed] < 0) {
        coarse_of_fine_[seed] = static_cast<int>(kept_.size());
        kept_.push_back(seed);
      }
      corners.push_back(coarse_of_fine_[seed]);
    }
  }
  for (int vertex = 0; vertex < fine.vertex_count(); ++vertex) {
    coarse_of_fine_[vertex] = coarse_of_fine_[seed_of[vertex]];
  }
  mesh_ = {fine.vertices(Eigen::all, kept_),
           Eigen::Matrix3Xi::Map(corners.data(), 3, std::ssize(corners) / 3)};
}

Positions Coarsening::spread(const Positions& moves) const {
  constexpr int kBlurs = 6;
  const int count = static_cast<int>(coarse_of_fine_.size());
  // The fourth row is how much is known there, so that gaps are filled and not averaged in.
  Eigen::Matrix4Xd field = Eigen::Matrix4Xd::Zero(4, count);
  for (int vertex = 0; vertex < count; ++vertex) {
    if (coarse_of_fine_[vertex] >= 0) field.col(vertex) << moves.col(coarse_of_fine_[vertex]), 1;
  }
  Eigen::Matrix4Xd blurred(4, count);
  for (int pass = 0; pass < kBlurs; ++pass) {
    parallel_for(count, 4096, [&](int vertex) {
      Eigen::Vector4d sum = field.col(vertex);
      for (const int near : neighbours_[vertex]) sum += field.col(near);
      blurred.col(vertex) = sum / static_cast<double>(neighbours_[vertex].size() + 1);
    });
    field.swap(blurred);
  }
  return field.topRows<3>().array().rowwise() / field.row(3).array().max(1e-12);
}

}  // namespace sinew
