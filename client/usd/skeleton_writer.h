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

/// A prim of hair, and which of the whole hair's points each of its own is.
struct WornPrim {
  SdfPath path;
  std::vector<int> points;
};

/// Makes `root`, which is above the prims, a SkelRoot, and binds them to their wearer's skeleton in
/// it. Layers of one wearer share that. Their transforms at `placed_at` put them in its bind pose.
/// The stage takes the wearer's frame rate.
void bind_worn(StageWriter& stage, const SdfPath& root, const std::vector<WornPrim>& prims,
               const formats::TimedCharacter& worn, const std::string& clip, UsdTimeCode placed_at);

/// Hair under the paths that it would have with no rig, and bound to its wearer's.
void write_worn(OutputWriter& output, const formats::TimedCharacter& worn);

}  // namespace sinew::usd
