#pragma once

#include "core/geometry/report.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/meshing/projection.h"

namespace sinew::implicit {

/// The velocity of each vertex of a mesh of `solid`, in units per second. Warns where motion cannot
/// be known.
[[nodiscard]] Points velocities(const Field& field, const Solid& solid, const FittedMesh& fitted,
                                double voxel_size, Motion motion, Report& report,
                                const std::stop_token& stop);

}  // namespace sinew::implicit
