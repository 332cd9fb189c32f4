#pragma once

#include <string>
#include <vector>

#include "core/geometry/geometry.h"
#include "core/geometry/image.h"
#include "core/parameters/creature.h"

namespace sinew {

/// The source of one of the skin's maps. 0 becomes `low`, and 1 becomes `high`.
struct SkinPaint {
  std::string name;
  const Image* texture = nullptr;  ///< In the rest mesh's UVs. If it is null,
  std::string attribute;           ///< the first number of this, on any domain.
  double low = parameters::Skin::Paint::kLow.default_value;
  double high = parameters::Skin::Paint::kHigh.default_value;
};

/// The maps for a Skin: the attributes of `rest` that are named as its forces, then those of
/// `maps`, which may be null, and then the paints. Throws InputError, naming the map, if it has the
/// wrong length, an unknown name, or nothing to come from.
[[nodiscard]] Geometry paint_skin(const Geometry& rest, const Geometry* maps,
                                  const std::vector<SkinPaint>& paints);

/// Scales one of those maps so that its strongest value is `number`, and returns what that was.
/// Throws InputError if it is 0 everywhere and `number` is not.
double scale_map(Geometry& maps, const std::string& name, double number);

}  // namespace sinew
