#pragma once

#include <vector>

#include "core/curvenet/net_frames.h"
#include "core/curvenet/surface_path.h"

// Private to the Profile Mover: nothing outside this folder may include it.
namespace sinew {

/// A mesh cut along the curves of a net, so that values can jump across them.
///
/// Values live on nodes. The first nodes are the mesh's vertices. Each further node is one side of
/// one place on a curve, and takes its value from that curve.
struct CutMesh {
  /// A place on one side of a curve.
  struct Tie {
    double sample;  ///< Fractional, between two samples of one curve.
    Side side;
  };
  struct CurveNode {
    Site site;
    std::vector<Tie> ties;  ///< The node takes their mean.
  };
  std::vector<CurveNode> curve_nodes;

  std::vector<int> whole_triangles;  ///< Those that no curve touches.
  /// The nodes around each face of the other triangles. A curve that ends in a face leaves a
  /// crack, which the loop runs along and back.
  std::vector<std::vector<int>> cut_faces;
};

[[nodiscard]] CutMesh cut_mesh(const ClosestPointQuery& surface, const NetFrames& net);

}  // namespace sinew
