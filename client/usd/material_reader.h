#pragma once

#include <map>
#include <set>

#include "client/formats/asset.h"
#include "client/usd/openusd.h"

namespace sinew::usd {

/// The names of what no other format keeps, by sort.
using Extras = std::map<std::string, std::set<std::string>>;

/// The images that have been read, by their resolved paths. Empty for those that cannot be.
using Images = std::map<std::string, formats::SharedBytes>;

/// Its UsdPreviewSurface, if it has one. Its maps number the UV sets as `user`, a mesh, does.
[[nodiscard]] formats::Material read_material(const UsdShadeMaterial& material,
                                              const std::string& name, const UsdPrim& user,
                                              Images& images, Extras& extras);

}  // namespace sinew::usd
