#pragma once

#include "client/formats/usd.h"
#include "client/usd/skin.h"

namespace sinew::usd {

/// Each by itself, skinned and in the stage's space.
[[nodiscard]] std::vector<Geometry> read_placed(const Scene& scene,
                                                const std::vector<Placed>& frame, UsdTimeCode time,
                                                Skins& skins);

[[nodiscard]] formats::UsdSamples read_samples(const Scene& scene, const formats::UsdQuery& query);

}  // namespace sinew::usd
