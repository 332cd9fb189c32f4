#pragma once

#include <Eigen/SparseCore>

#include <vector>

#include "core/mesh/triangle_mesh.h"

namespace sinew {

/// A symmetric matrix L. The cost of moving a mesh's vertices by U is the trace of U L Uᵀ.
using RelaxEnergy = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// The cost of changing the detail of `rest`: how far the move of each vertex and its neighbours
/// is from an affine map. It approximates the integral of the move's squared second derivatives,
/// so it means the same on any tessellation. The two triangles of a quad count as one face;
/// `face_of_triangle` may be empty.
/// After de Goes and Martinez, "Mesh Wrap based on Affine-Invariant Coordinates", 2019.
[[nodiscard]] RelaxEnergy relax_energy(const TriangleMesh& rest,
                                       const std::vector<int>& face_of_triangle = {});

}  // namespace sinew
