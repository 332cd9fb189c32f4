#pragma once

#include "client/usd/scene.h"

namespace sinew::usd {

/// Labels the elements of `geometry`, which are still those that the prim lists, with their subsets
/// and their materials.
void read_subsets(const Scene& scene, const UsdPrim& prim, UsdTimeCode time, Geometry& geometry);

}  // namespace sinew::usd
