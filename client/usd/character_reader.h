#pragma once

#include "client/formats/asset.h"
#include "client/formats/usd.h"
#include "client/usd/scene.h"

namespace sinew::usd {

/// What a character cannot hold is added to `limits`, or with none is warned of.
[[nodiscard]] formats::UsdCharacter read_character(const Scene& scene,
                                                   formats::ExtraNames* limits = nullptr);

}  // namespace sinew::usd
