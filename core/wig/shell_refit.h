#pragma once

#include <stop_token>
#include <vector>

#include "core/solve/rigid_solver.h"
#include "core/wig/roots.h"
#include "core/wig/scalp.h"

namespace sinew {

struct ShellRefitOptions {
  /// Solver rounds, from 1 to 1000. The count is fixed so that the result varies smoothly.
  int iterations = 12;
};

/// Carries a shell to a new scalp. Its vertices under the roots follow the scalp, and the rest
/// keep the shell's shape and thickness as well as they can.
class ShellRefit {
 public:
  /// Throws InputError if `shell` has no face with any area.
  ShellRefit(const Geometry& shell, const Roots& roots, const Head& source, const Scalp& scalp);

  /// `scalp` is a pose of the bound scalp. Throws InputError if an option is out of range.
  [[nodiscard]] Geometry evaluate(const ScalpPose& scalp, const ShellRefitOptions& options = {},
                                  const std::stop_token& stop = {}) const;

  [[nodiscard]] std::size_t byte_size() const {
    return 4 * shell_.byte_size() + solver_.byte_size();
  }

 private:
  Geometry shell_;
  CleanMesh clean_;
  std::vector<bool> is_held_;
  std::vector<std::pair<int, Anchor>> anchors_;
  RigidSolver solver_;
};

}  // namespace sinew
