#pragma once

#include "client/formats/asset.h"
#include "client/usd/bundle.h"

namespace sinew::usd {

/// A UsdPreviewSurface under `prim`, with its textures. A plain white one shows `displayColor`
/// instead, if the geometry `has_colors`.
void write_material(const UsdShadeMaterial& prim, const formats::Material& material,
                    bool has_colors, Bundle& bundle);

}  // namespace sinew::usd
