#pragma once

#include "client/formats/usd/shots.h"
#include "client/usd/bundle.h"

namespace sinew::usd {

/// The source's root layer, less the geometry that is not selected, and in another space. Throws
/// Unfit if that cannot be had by editing it.
[[nodiscard]] SdfLayerRefPtr copy_stage(const formats::UsdOrigin& source, const Axes& axes,
                                        std::optional<double> meters_per_unit, Bundle& bundle);

}  // namespace sinew::usd
