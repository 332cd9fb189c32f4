#pragma once

#include <string>
#include <string_view>

#include "client/formats/assimp/exchange.h"

namespace sinew::formats::assimp {

/// Has the program sinew-assimp read `bytes`, as a file with that extension, under limits on its
/// time and memory. Throws InputError, with the file's `name`, if it refuses them, crashes or
/// cannot be run.
[[nodiscard]] Scene import_scene(std::string_view bytes, const std::string& extension,
                                 const std::string& name);

}  // namespace sinew::formats::assimp
