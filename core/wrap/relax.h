#pragma once

#include <stop_token>
#include <vector>

#include "core/wrap/correspondences.h"
#include "core/wrap/rbf_warp.h"

namespace sinew {

/// A mesh to be relaxed onto a surface.
struct RelaxSource {
  TriangleMesh rest;                  ///< Already aligned. Its detail is what the relax keeps.
  std::vector<int> face_of_triangle;  ///< May be empty.
  Positions start;                    ///< A first guess at where its vertices go.
  Eigen::VectorXd freedom;  ///< 1 for a vertex that is drawn to the target, and 0 for a masked one.
  PointPairs landmarks;     ///< From places on or near `rest`.
  /// A factor on the target's size at each vertex, so that a finger is wrapped as finely as a
  /// trunk.
  Eigen::VectorXd scales;
  /// Masked vertices that move with the free ones near them in space, as a mouth bag does.
  Eigen::ArrayX<bool> is_carried;
  /// Those of them that must keep their shape however far they stand out, as a spare finger must.
  Eigen::ArrayX<bool> is_spare;
  /// Like landmarks, but they only draw, and only while the mesh is stiff enough to slide.
  PointPairs hints;
  bool is_posed =
      false;  ///< Its broad shape is right already, so the stiffest levels are left out.
};

/// Non-rigid ICP: alternates closest points with a solve of `relax_energy`, from stiff to soft, and
/// returns the vertices. A `stiffness` of 0 goes on to the softest level, and 1 stops at the
/// stiffest.
[[nodiscard]] Positions relax_onto(const RelaxSource& source, const CorrespondenceFinder& target,
                                   double stiffness, const std::stop_token& stop = {});

}  // namespace sinew
