#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/implicit/field.h"
#include "core/implicit/meshing/contour.h"
#include "core/implicit/meshing/lattice.h"
#include "core/mesh/triangle_mesh.h"

// All that is done in OpenVDB's sparse grids.
namespace sinew::implicit {

struct VolumeTerm {
  TriangleMesh mesh;  ///< Closed, or empty.
  Operation operation = Operation::kUnion;
  double offset = 0;  ///< In voxels.
};

/// Offsets solids and combines them by level-set CSG. The resulting mesh is relative to `origin`.
[[nodiscard]] QuadMesh combine_volumes(const std::vector<VolumeTerm>& terms, const Lattice& lattice,
                                       const Vec3& origin, const std::stop_token& stop);

/// The bytes of a .vdb file with one level set, "surface". Equal input gives equal bytes.
[[nodiscard]] std::string level_set_file(const TriangleMesh& mesh, const Lattice& lattice,
                                         const Vec3& origin, const std::stop_token& stop);

}  // namespace sinew::implicit
