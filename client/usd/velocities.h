#pragma once

#include "client/usd/openusd.h"

// Velocities for results that have none of their own. They are differences between frames, so they
// are worked out again whenever frames are joined.
namespace sinew::usd {

/// Until they are worked out, the prim has no velocities.
void ask_for_velocities(const UsdPrim& prim);
[[nodiscard]] bool is_derived(const SdfLayerHandle& layer, const SdfPath& attribute);

/// For each prim that asks, from the layer's own samples of its points.
void derive_velocities(const SdfLayerHandle& layer);

}  // namespace sinew::usd
