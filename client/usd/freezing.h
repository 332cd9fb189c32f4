#pragma once

#include "client/usd/openusd.h"

namespace sinew::usd {

/// Holds the stage's geometry in its pose at `time`, which becomes each skeleton's rest and bind
/// pose. Skinned prims must then be given their posed points. Animations stay, unbound.
void freeze_pose(const UsdStageRefPtr& stage, UsdTimeCode time);

}  // namespace sinew::usd
