#pragma once

#include "client/usd/reshaping.h"

namespace sinew::usd {

/// Moves the stage's joints and the pivots of its moving prims, with all their keys, to where the
/// prims' new shapes at `time` carry them. Throws Unfit if skeletons share an animation.
void refit_rig(const UsdStageRefPtr& stage, const std::vector<Reshaping>& prims, UsdTimeCode time);

}  // namespace sinew::usd
