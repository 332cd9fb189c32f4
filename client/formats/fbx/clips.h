#pragma once

#include <vector>

#include "client/formats/fbx/shapes.h"
#include "client/formats/fbx/skeleton.h"

namespace sinew::formats::fbx {

/// A take as linear keys, from time 0 at its start to its stop. What it leaves as the file was
/// saved has no channel.
[[nodiscard]] std::vector<Channel> bake_take(Document& document, Take& take,
                                             const std::vector<Node>& nodes,
                                             const Skeleton& skeleton,
                                             const std::vector<Slider>& sliders);

}  // namespace sinew::formats::fbx
