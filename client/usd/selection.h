#pragma once

#include "client/usd/scene.h"
#include "core/geometry/parts.h"

namespace sinew::usd {

/// The prims of one kind that a choice of parts takes, at the stage's start.
struct Selection {
  std::vector<Placed> chosen;
  std::set<SdfPath> others;  ///< Those that it leaves, and their instancers.
  Geometry geometry;         ///< As reading that choice gives it.
  /// For each chosen prim: where each of its points is in `geometry`, or -1 for one that is in no
  /// face and has been left out.
  std::vector<std::vector<int>> points;
};

/// Throws Unfit if the choice cuts a prim, or takes only some of the instances of one.
[[nodiscard]] Selection select(const Scene& scene, Kind kind, const PartSelection& parts);

/// Whether it takes what it does not name, as a choice of exclusions alone does.
[[nodiscard]] bool takes_the_unnamed(const PartSelection& parts);

}  // namespace sinew::usd
