#pragma once

#include "client/formats/usd.h"
#include "client/usd/scene.h"

namespace sinew::usd {

[[nodiscard]] formats::UsdSamples read_samples(const Scene& scene, const formats::UsdQuery& query);

}  // namespace sinew::usd
