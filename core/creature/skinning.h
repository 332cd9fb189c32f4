#pragma once

#include <vector>

#include "core/geometry/pose.h"

namespace sinew {

/// Joints that are not `wanted`, nor above one that is, are left as the identity. None means all.
[[nodiscard]] JointMotions joint_motions(const Character& character, double seconds,
                                         const std::vector<int>& wanted = {});

/// The same, but no joint is keyed to shrink away or to mirror. These still show how each has
/// turned within its parent.
[[nodiscard]] JointMotions unshrunk_motions(const Character& character, double seconds,
                                            const std::vector<int>& wanted = {});

/// The mesh's points after its morphs and linear blend skinning. The weights need not sum to 1.
[[nodiscard]] Positions skinned_positions(const Character& character, const JointMotions& motions,
                                          double seconds);

/// The same as a mesh, its own normals turned with it. Throws InputError if it has no mesh.
[[nodiscard]] Geometry skinned_mesh(const Character& character, double seconds);

/// `rest`, with each face moving rigidly with the joint that its "object" or else its "group"
/// names. Throws InputError if it has no such names, or there is no such joint.
[[nodiscard]] Geometry carried_by_joints(const Character& character, const Geometry& rest,
                                         double seconds);

/// One point per joint, with its "name" and its "axes" of nine numbers, and a line per bone.
[[nodiscard]] Geometry skeleton_lines(const Character& character, double seconds);

}  // namespace sinew
