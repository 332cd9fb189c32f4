#pragma once

#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// Its normals, widths, velocities and primvars. Curves must have nothing on their corners.
void write_primvars(StageWriter& stage, const UsdPrim& prim, const Geometry& geometry,
                    UsdTimeCode time);

}  // namespace sinew::usd
