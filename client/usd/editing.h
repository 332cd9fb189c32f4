#pragma once

#include <functional>
#include <map>

#include "client/usd/openusd.h"
#include "core/geometry/space.h"

// Changes to a stage that somebody else made, in its root layer. Each may make prims expire.
namespace sinew::usd {

/// Any instance that it is in becomes an ordinary prim.
[[nodiscard]] UsdPrim editable(const UsdStageRefPtr& stage, const SdfPath& path);

/// Replaces all its values. If they come from a variant of the stage's own, they go into that one.
void replace_values(const UsdAttribute& attribute, const VtValue& value,
                    const SdfTimeSampleMap& samples = {});

[[nodiscard]] Eigen::Affine3d to_affine(const SpaceChange& change);
/// Each map applies after the prim's own transform, in its parent's space.
void append_transforms(const UsdStageRefPtr& stage, const std::map<SdfPath, Eigen::Affine3d>& maps);
/// By a transform on each topmost prim. Throws Unfit if that would move anything twice.
void move_stage(const UsdStageRefPtr& stage, const Eigen::Affine3d& map);

/// Removes the geometry prims and point instancers that fail the test.
void keep_geometry(const UsdStageRefPtr& stage, const std::function<bool(const UsdPrim&)>& is_kept);

/// Also gives it a default prim, if it has none and only one prim can be meant.
void declare_space(const UsdStageRefPtr& stage, const Axes& axes, double meters_per_unit);

}  // namespace sinew::usd
