#pragma once

#include "client/usd/scene.h"
#include "client/usd/stage_writer.h"

namespace sinew::usd {

/// Every visible NurbsPatch, at the stage's start.
[[nodiscard]] Nurbs read_nurbs(const Scene& scene);
[[nodiscard]] bool has_moving_nurbs(const Scene& scene);

/// A NurbsPatch for each surface, under `path`.
void write_nurbs(StageWriter& stage, const SdfPath& path, const Nurbs& nurbs, UsdTimeCode time);

}  // namespace sinew::usd
