#pragma once

#include "client/usd/piece.h"
#include "client/usd/skin.h"

namespace sinew::usd {

/// A prim, and where its points must come to be in the stage's space.
struct Reshaping {
  const Piece* piece;
  Positions target;
};

/// Where OpenUSD puts these points of the prim.
[[nodiscard]] Positions evaluated(const UsdPrim& prim, const Points& points, Skins& skins,
                                  UsdTimeCode time);

/// Gives each prim the points that its blend shapes, its joints and its transform take to its
/// target at `time`. Its blend shapes turn with its surface. Throws Unfit if there are none.
void reshape(StageWriter& writer, const std::vector<Reshaping>& prims, UsdTimeCode time);

}  // namespace sinew::usd
