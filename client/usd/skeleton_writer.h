#pragma once

#include "client/usd/output_writer.h"

namespace sinew::usd {

/// Whether they are curves with "axes" of nine numbers per point.
[[nodiscard]] bool has_joint_axes(const Geometry& geometry);

/// One frame of such curves, as a SkelRoot with a joint per point. The first frame is its rest.
void write_joints(StageWriter& stage, const SdfPath& path, const Geometry& curves,
                  UsdTimeCode time);

/// A SkelRoot with its skeleton, clip, meshes and blend shapes. Time 0 is `start_frame`.
void write_character(OutputWriter& output, const Character& character, double start_frame);

}  // namespace sinew::usd
