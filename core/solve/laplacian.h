#pragma once

#include <vector>

#include "core/mesh/triangle_mesh.h"
#include "core/solve/sparse_solver.h"

namespace sinew {

/// Half the cotangent of the angle opposite each edge, where edge k leaves corner k. Zero for a
/// triangle with next to no area.
[[nodiscard]] Vec3 cotangent_weights(const Vec3& a, const Vec3& b, const Vec3& c);

/// The stiffness matrix of one polygon, which may be bent, concave or cracked: de Goes, Butts and
/// Desbrun, "Discrete Differential Operators on Polygonal Meshes", 2020. A triangle gets the
/// cotangent weights. Empty for a polygon with next to no area.
[[nodiscard]] Eigen::MatrixXd polygon_laplacian(const Positions& corners);

/// Adds the four entries of a spring between two unknowns.
void add_spring(int a, int b, double stiffness, std::vector<Entry<double>>& entries);

/// Blurs values over a surface by one implicit step of heat diffusion, which acts the same way on
/// any tessellation.
class LaplacianSmoother {
 public:
  /// A value spreads over about `radius`.
  LaplacianSmoother(const TriangleMesh& mesh, double radius);

  template <class Field>
  void smooth(Field& field) const {
    field.array().rowwise() *= areas_.transpose().array();
    solver_.solve(field);
  }

  [[nodiscard]] std::size_t byte_size() const { return solver_.byte_size(); }

 private:
  Eigen::VectorXd areas_;
  SparseSolver solver_;
};

}  // namespace sinew
