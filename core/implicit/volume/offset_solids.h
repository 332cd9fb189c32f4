#pragma once

#include "core/implicit/volume/volumes.h"

namespace sinew::implicit {

/// What `combine_volumes` gives, from exact distances that are measured only near the result. Each
/// mesh must be wound one way throughout and have no open edge, and the lattice must hold the
/// result.
[[nodiscard]] QuadMesh combine_offset_solids(const std::vector<VolumeTerm>& terms,
                                             const Lattice& lattice, const Vec3& origin,
                                             const std::stop_token& stop);

}  // namespace sinew::implicit
