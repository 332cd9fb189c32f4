#pragma once

#include "client/formats/asset.h"

namespace sinew::formats {

/// The materials of the selected parts, and what else the file holds beside its geometry.
[[nodiscard]] Asset read_obj_asset(const Source& source);

}  // namespace sinew::formats
