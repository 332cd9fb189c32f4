#pragma once

#include "client/usd/attributes.h"
#include "client/usd/openusd.h"

namespace sinew::usd {

/// Where each point of a cubic curve lies among its "varying" values, which are one per segment
/// end.
struct VaryingPlaces {
  std::size_t count = 0;
  Indices before;
  Indices after;
  Floats shares;  ///< Of `after`. If empty, the values are one per point already.
};

/// Adds the prim's primvars, normals, widths, velocities and subsets to `geometry`, which has its
/// points and elements. What does not fit them is left out, with a warning.
void read_primvars(const UsdPrim& prim, UsdTimeCode time, const VaryingPlaces& varying,
                   Geometry& geometry);

}  // namespace sinew::usd
