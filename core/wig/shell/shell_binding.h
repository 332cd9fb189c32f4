#pragma once

#include <stop_token>
#include <vector>

#include "core/mesh/triangle_mesh.h"
#include "core/wig/lattice.h"

namespace sinew {

/// Makes hair follow a shell, by mean value coordinates. These are found for the nodes of a
/// lattice and not for each point, so a million strands cost no more to bind than their guides.
/// Any affine map of the shell is reproduced.
class ShellBinding {
 public:
  /// `hair` is curves or cards. Throws InputError if `shell` is wide open, or misses the hair.
  ShellBinding(const Geometry& hair, const Geometry& shell, const std::stop_token& stop = {});

  /// `posed_shell` is the bound shell with its points moved. Safe to call concurrently; the same
  /// bits at any thread count.
  [[nodiscard]] Geometry evaluate(const Geometry& posed_shell) const;

  [[nodiscard]] std::size_t byte_size() const;

 private:
  Geometry hair_;
  Geometry shell_;
  CleanMesh clean_;
  Lattice lattice_;
  std::vector<int> loose_points_;  // Used by no strand, and perhaps far outside the lattice.
  std::vector<int> used_nodes_;
  Eigen::MatrixXf weights_;  // One padded column per used node.
};

}  // namespace sinew
