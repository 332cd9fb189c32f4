#include "core/wrap/relax_energy.h"

#include <Eigen/Eigenvalues>

#include <algorithm>

#include "core/base/parallel.h"

namespace sinew {
namespace {

constexpr int kFewestMembers = 6;  // With fewer, almost any move is affine.
constexpr int kMostMembers = 32;   // More, as at a pole, would fill the matrix.

using Lists = std::vector<std::vector<int>>;

/// A vertex with its neighbours.
struct Stencil {
  std::vector<int> members;
  /// Orthonormal rows that span the affine functions on the members. One is zero if they are flat.
  Eigen::Matrix4Xd affine;
  double weight = 0;
};

void sort_unique(std::vector<int>& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// The vertices that share a face with each vertex, itself included.
Lists face_neighbours(const TriangleMesh& mesh, const std::vector<int>& face_of_triangle) {
  Lists rings(mesh.vertex_count());
  for (int first = 0, end = 0; first < mesh.triangle_count(); first = end) {
    end = first + 1;
    if (end < std::ssize(face_of_triangle) && face_of_triangle[end] == face_of_triangle[first])
      ++end;
    std::vector<int> face(mesh.triangles.col(first).data(), mesh.triangles.col(end - 1).data() + 3);
    sort_unique(face);
    for (const int vertex : face)
      rings[vertex].insert(rings[vertex].end(), face.begin(), face.end());
  }
  parallel_for(mesh.vertex_count(), 1024, [&](int vertex) { sort_unique(rings[vertex]); });
  return rings;
}

std::vector<int> members_around(int vertex, const Lists& rings) {
  std::vector<int> members = rings[vertex];
  if (std::ssize(members) < kFewestMembers) {
    for (const int near : rings[vertex]) {
      if (std::ssize(rings[near]) > kMostMembers) continue;
      members.insert(members.end(), rings[near].begin(), rings[near].end());
    }
    sort_unique(members);
  }
  if (std::ssize(members) <= kMostMembers) return members;
  std::vector<int> spaced(kMostMembers, vertex);
  for (std::size_t k = 1; k < spaced.size(); ++k)
    spaced[k] = members[k * members.size() / spaced.size()];
  sort_unique(spaced);
  return spaced;
}

Stencil make_stencil(const Positions& vertices, std::vector<int> members, double least_area) {
  Positions offsets = vertices(Eigen::all, members);
  offsets.colwise() -= Vec3(offsets.rowwise().mean());
  const auto count = static_cast<double>(members.size());
  Stencil stencil{std::move(members), Eigen::Matrix4Xd::Zero(4, offsets.cols()),
                  1 / std::max(least_area, offsets.squaredNorm() / count)};
  const Mat3 axes =
      Eigen::SelfAdjointEigenSolver<Mat3>(offsets.lazyProduct(offsets.transpose())).eigenvectors();
  stencil.affine.row(3).setConstant(1 / std::sqrt(count));
  for (int axis = 2; axis >= 0; --axis) {
    auto row = stencil.affine.row(axis);
    row = axes.col(axis).transpose() * offsets;
    for (int done = axis + 1; done < 4; ++done) {
      row -= row.dot(stencil.affine.row(done)) * stencil.affine.row(done);
    }
    row *= row.norm() > 1e-6 * offsets.norm() ? 1 / row.norm() : 0;
  }
  return stencil;
}

}  // namespace

RelaxEnergy relax_energy(const TriangleMesh& rest, const std::vector<int>& face_of_triangle) {
  const int count = rest.vertex_count();
  const Lists rings = face_neighbours(rest, face_of_triangle);
  // Specks would otherwise be so stiff that rounding spoils the rest of the matrix.
  const double least_area = 1e-4 * vertex_areas(rest).mean();
  std::vector<Stencil> stencils(count);
  parallel_for(count, 512, [&](int vertex) {
    stencils[vertex] = make_stencil(rest.vertices, members_around(vertex, rings), least_area);
  });
  Lists stencils_with(count);
  for (int vertex = 0; vertex < count; ++vertex) {
    for (const int member : stencils[vertex].members) stencils_with[member].push_back(vertex);
  }

  Lists columns(count);
  parallel_for(count, 512, [&](int row) {
    std::vector<int> all;
    for (const int owner : stencils_with[row]) {
      all.insert(all.end(), stencils[owner].members.begin(), stencils[owner].members.end());
    }
    sort_unique(all);
    columns[row].assign(all.begin(), all.end());
  });
  RelaxEnergy energy(count, count);
  for (int row = 0; row < count; ++row) {
    energy.startVec(row);
    for (const int column : columns[row]) energy.insertBack(row, column) = 0;
  }
  energy.finalize();

  parallel_for(count, 512, [&](int row) {
    for (const int owner : stencils_with[row]) {
      const auto& [members, affine, weight] = stencils[owner];
      const auto own = std::ranges::find(members, row) - members.begin();
      for (int k = 0; k < std::ssize(members); ++k) {
        energy.coeffRef(row, members[k]) +=
            weight * ((k == own ? 1 : 0) - affine.col(own).dot(affine.col(k)));
      }
    }
  });
  return energy;
}

}  // namespace sinew
