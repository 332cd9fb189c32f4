#pragma once

#include <vector>

#include "core/anatomy/anatomy.h"

namespace sinew {

/// Carries a stored anatomy to poses of its mesh. Each landmark moves rigidly with the skin around
/// it, so it follows a turning head, and not a jaw or an eyelid.
class AnatomyBinding {
 public:
  /// Throws InputError if `stored` is no anatomy.
  explicit AnatomyBinding(const Geometry& stored);

  /// Throws InputError unless `posed_mesh` has the points and faces of the anatomy's mesh.
  [[nodiscard]] Geometry evaluate(const Geometry& posed_mesh) const;

  [[nodiscard]] std::size_t byte_size() const { return 3 * stored_.byte_size(); }

 private:
  /// The points that a landmark follows.
  struct Carrier {
    std::vector<int> points;
  };

  Geometry stored_;
  Geometry mesh_;
  std::vector<Carrier> carriers_;  // For each point after those of the mesh. The ground has none.
};

/// The anatomy of a mesh, as it is stored. If the mesh is a pose of its rig, that is found in the
/// bind pose, where a body is upright and symmetrical, and then posed.
[[nodiscard]] Geometry find_stored_anatomy(const Geometry& mesh, const AnatomyHints& hints);

}  // namespace sinew
