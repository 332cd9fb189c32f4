#pragma once

#include "client/formats/asset.h"
#include "client/usd/scene.h"

namespace sinew::usd {

/// Adds the path of each mesh, curves or points under each way in which it changes with time. What
/// a skeleton does to it is left to the rig.
void note_motion(const Scene& scene, formats::ExtraNames& sorts);

}  // namespace sinew::usd
