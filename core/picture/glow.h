#pragma once

#include <stop_token>
#include <vector>

#include "core/picture/camera.h"
#include "core/picture/palette.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// Lays bright curves and their halo over a tile of pixels, row by row. They are dimmer the deeper
/// they lie behind what `ray_caster` holds.
void add_glow(const std::vector<const Geometry*>& interior, const Palette& palette,
              const RayCaster& ray_caster, const Camera& camera, std::vector<Colour>& tile,
              const std::stop_token& stop);

}  // namespace sinew
