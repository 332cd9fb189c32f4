#pragma once

#include "client/formats/asset.h"
#include "client/usd/scene.h"

namespace sinew::usd {

/// Its materials, its rig, and the names of all else that it holds.
[[nodiscard]] formats::Asset read_asset(const Scene& scene);

}  // namespace sinew::usd
