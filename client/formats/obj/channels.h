#pragma once

#include <string_view>

#include "client/formats/asset.h"

// What MTL leaves to the pictures themselves. One that cannot be decoded is taken for a grey mask,
// or for a normal map.
namespace sinew::formats {

struct PictureTraits {
  bool is_grey = false;
  bool is_mask_in_alpha = false;  ///< As an opacity map it means its alpha, and not its greys.
};

[[nodiscard]] PictureTraits traits_of_picture(std::string_view image);

/// Its channel as a grey PNG, since few importers can pick a channel. A map that is grey already,
/// or cannot be decoded, stays as it is.
[[nodiscard]] Texture as_grey_map(const Texture& map);

}  // namespace sinew::formats
