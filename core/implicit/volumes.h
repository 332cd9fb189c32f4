#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/geometry/triangle_mesh.h"
#include "core/implicit/field.h"
#include "core/implicit/lattice.h"

// All that is done in OpenVDB's sparse grids.
namespace sinew::implicit {

/// Closed, and counter-clockwise seen from outside.
struct QuadMesh {
  Points points;
  Eigen::Matrix4Xi quads;
};

/// Samples a field where it changes sign, and meshes it. The field must be positive on the
/// lattice's outermost samples. Throws what `sample_near_surface` throws.
[[nodiscard]] QuadMesh contour(const Tape& tape, const Lattice& lattice, const std::string& source,
                               const std::stop_token& stop);

struct VolumeTerm {
  TriangleMesh mesh;  ///< Closed, or empty.
  Operation operation = Operation::kUnion;
  double offset = 0;  ///< In voxels.
};

/// Grows and combines solids as level sets, and meshes the result. Its points count from `origin`.
[[nodiscard]] QuadMesh combine_volumes(const std::vector<VolumeTerm>& terms, const Lattice& lattice,
                                       const Vec3& origin, const std::stop_token& stop);

/// The bytes of a .vdb file with one level set, "surface". Equal input gives equal bytes.
[[nodiscard]] std::string level_set_file(const TriangleMesh& mesh, const Lattice& lattice,
                                         const Vec3& origin);

}  // namespace sinew::implicit
