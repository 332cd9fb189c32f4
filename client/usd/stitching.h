#pragma once

#include <string>
#include <vector>

#include "client/formats/usd/shots.h"

namespace sinew::usd {

/// Makes `output`, a layer that plays the frames as value clips once it is moved to `path`.
void stitch(const std::string& path, const std::string& output,
            const std::vector<std::string>& frames);

/// The times of a layer's own samples, or else of the clips that `stitch` gave it.
[[nodiscard]] formats::UsdShot read_shot(const std::string& path);

}  // namespace sinew::usd
