#pragma once

#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// Its normals, widths, velocities and primvars. Curves must have nothing on their corners.
void write_primvars(StageWriter& stage, const UsdPrim& prim, const Geometry& geometry,
                    UsdTimeCode time);

/// In the place of what the prim has been read to hold for it, whatever that one's name and form.
void replace_primvar(StageWriter& stage, const UsdPrim& prim, const Attribute& attribute,
                     UsdTimeCode time);

}  // namespace sinew::usd
