#pragma once

#include <stop_token>

#include "core/geometry/report.h"
#include "core/wig/head.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

/// Where each place on a source's body is on a target.
struct SkinMatch {
  Positions vertices;     ///< Of the source's `body()`.
  bool is_exact = false;  ///< They are the target's own. Otherwise they are only near its skin.
  bool is_pose = false;   ///< The target is the source itself.
  Report report;
};

/// For a target that is the source in another pose. Throws InputError if it is another mesh.
[[nodiscard]] SkinMatch match_pose(const Head& source, const Head& target);

/// By their points if the two share a mesh, or else by the features of the face and the `stated`
/// landmarks. If some of `roots` are off the head, the body is wrapped onto the target too.
/// Unless both have faces, it reports "landmark_gap".
[[nodiscard]] SkinMatch match_skin(const Head& source, const Head& target, const PointPairs& stated,
                                   const Positions& roots, const std::stop_token& stop = {});

}  // namespace sinew
