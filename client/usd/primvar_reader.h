#pragma once

#include <map>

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

/// The number of each UV set of a mesh, by its primvar's name. Each exporter has its own names.
[[nodiscard]] std::map<std::string, int> uv_sets_of(const UsdPrim& prim);

/// Adds the prim's primvars, normals, widths and velocities to `geometry`, which has its
/// points and elements. What does not fit them is left out, with a warning.
void read_primvars(const UsdPrim& prim, UsdTimeCode time, const VaryingPlaces& varying,
                   Geometry& geometry);

}  // namespace sinew::usd
