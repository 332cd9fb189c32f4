#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "core/geometry/report.h"
#include "core/implicit/field.h"

namespace sinew::implicit {

enum class Motion {
  kBlended,  ///< The shapes' own velocities, blended, with the normal part made exact.
  kProxy,    ///< That of the centre of the nearest proxy sphere.
  kNone,
};

struct MeshOptions {
  std::string part;                  ///< Empty means the whole body.
  std::optional<double> voxel_size;  ///< By default, the field's own.
  Motion motion = Motion::kBlended;
};

/// A closed, outward-facing mesh of quads, with "normal", "velocity" and the constant "voxel_size".
/// Its cost follows its area. Reports "thin_share", "lost_pieces" and, if the bounds may cut it,
/// "cut_by_bounds". Warns if it is empty, and names shapes that are thin.
/// Throws InputError if the field is NaN, or the voxels are too small for the limits.
[[nodiscard]] Geometry mesh_field(const Field& field, const MeshOptions& options, Report& report,
                                  const std::stop_token& stop = {});

}  // namespace sinew::implicit
