#pragma once

#include <stop_token>

#include "core/implicit/field.h"
#include "core/implicit/meshing/octree.h"
#include "core/implicit/meshing/projection.h"

// What a mesh lacks because its field has features that fall between the samples.
namespace sinew::implicit {

/// Sheets and wires that are thinner than a voxel, which a lattice leaves holes in. A sharp edge,
/// whose sides are not parallel, is not one.
struct ThinParts {
  double share = 0;      ///< Of the whole surface.
  double thickness = 0;  ///< Three quarters of them are at least this thick.
};
[[nodiscard]] ThinParts thin_parts(const Tape& tape, const FittedMesh& fitted, double voxel_size,
                                   const std::stop_token& stop);

/// The outside samples that may be local minima of the field, at most one in each block.
[[nodiscard]] Points dips_in(const SampledBlocks& blocks, const Lattice& lattice);

/// A point inside each piece of the body that lies at one of `dips`, far from all of `mesh_points`.
/// A shape that is melting away is no loss.
[[nodiscard]] Points lost_pieces(const Field& field, const Tape& tape, const Points& dips,
                                 const Points& mesh_points, double voxel_size,
                                 const std::stop_token& stop);

/// Whether gradient descent from within the bounds reaches a place where the field is not positive.
[[nodiscard]] bool has_body_anywhere(const Field& field, const Tape& tape, double voxel_size);

}  // namespace sinew::implicit
