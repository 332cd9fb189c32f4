#pragma once

#include <vector>

#include "core/implicit/glsl/algebra.h"

namespace sinew::implicit::glsl {

/// The state of the positions that took one way through the code.
struct Path {
  int guard = 0;  ///< Which positions, as a node of the PathTree. 0 is all of them.
  Value memory;   ///< The globals, then a frame for each call.
};

/// Remembers where paths parted, so that a join chooses between them by just the tests that differ.
class PathTree {
 public:
  explicit PathTree(Algebra& algebra) : algebra_(algebra) {}

  /// Returns the share of `path` for which `condition` holds, and leaves it the rest.
  Path split(Path& path, Id condition);

  /// No position may be on two of the paths, and there must be at least one.
  Path join(std::vector<Path> paths);

 private:
  /// The positions of `parent` for which `condition` is `outcome`.
  struct Guard {
    int parent = 0;
    Id condition = 0;
    bool outcome = true;
  };

  int add(const Guard& guard);

  Algebra& algebra_;
  std::vector<Guard> guards_ = {Guard()};
};

}  // namespace sinew::implicit::glsl
