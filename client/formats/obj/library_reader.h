#pragma once

#include "client/formats/obj/library.h"

namespace sinew::formats {

/// The first definition of each material in `used`. What a Material cannot hold goes into `extras`,
/// and so does whatever is missing or cannot be read.
[[nodiscard]] std::vector<Material> read_materials(const std::vector<ObjLibrary>& libraries,
                                                   std::set<std::string> used, ExtraNames& extras);

}  // namespace sinew::formats
