#pragma once

#include <string_view>

#include "client/formats/asset.h"

// What MTL leaves to the pictures themselves. One that is over 8,192 pixels a side, or that
// stb_image cannot decode, is taken for a grey mask, or for a normal map.
namespace sinew::formats {

/// Whether a picture that is given as an opacity map means its alpha, and not its greys.
[[nodiscard]] bool is_mask_in_alpha(std::string_view image);
[[nodiscard]] bool is_grey_image(std::string_view image);

/// Its channel as a grey PNG, since few importers can pick a channel. A map that is grey already,
/// or cannot be decoded, stays as it is.
[[nodiscard]] Texture as_grey_map(const Texture& map);

}  // namespace sinew::formats
