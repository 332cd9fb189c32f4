#pragma once

#include "client/formats/alembic/reading/scene.h"
#include "client/formats/asset.h"

namespace sinew::formats::alembic {

/// Adds the path of each shape under each way in which it changes with time.
void note_motion(const Scene& scene, ExtraNames& sorts);

}  // namespace sinew::formats::alembic
