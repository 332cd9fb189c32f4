#pragma once

#include "core/geometry/report.h"
#include "core/implicit/projection.h"

namespace sinew::implicit {

enum class Motion {
  kBlended,  ///< The shapes' own velocities, blended, with the normal part made exact.
  kProxy,    ///< That of the centre of the nearest proxy sphere.
  kNone,
};

/// In units per second, at each vertex of a mesh of `solid`. Warns where motion cannot be known.
[[nodiscard]] Points velocities(const Field& field, const Solid& solid, const FittedMesh& fitted,
                                double voxel_size, Motion motion, Report& report,
                                const std::stop_token& stop);

}  // namespace sinew::implicit
