#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/creature/muscle.h"
#include "core/geometry/character.h"
#include "core/geometry/nurbs.h"
#include "core/geometry/report.h"

namespace sinew {

/// At a time in seconds, the map from rest of each attachment of each muscle in turn.
using AttachmentMotion = std::function<std::vector<Eigen::Affine3d>(double seconds)>;

/// It refers to `character`. Throws InputError, naming the muscle, for an unknown joint.
[[nodiscard]] AttachmentMotion skeleton_motion(const std::vector<Muscle>& muscles,
                                               const Character& character);

/// Each attachment rides on the closest face of `rest`, to which this refers. `posed` gives that
/// mesh at a time. Throws InputError, then, if its topology differs.
[[nodiscard]] AttachmentMotion mesh_motion(const std::vector<Muscle>& muscles, const Geometry& rest,
                                           std::function<Geometry(double seconds)> posed);

struct MuscleScene {
  double seconds = 0;
  double start = 0;  ///< When the animation starts. No muscle tenses by itself until after it.
  /// Meshes, or points with a "radius", that push the muscles aside.
  std::vector<const Geometry*> colliders;
};

/// NURBS muscles that keep their rest volume: Stinson and Thuriot's talk on Hellboy, 2004.
/// Any time is computed alone, jiggle included. Immutable, and safe to use from many threads.
class Muscles {
 public:
  /// Stores the rest volumes. Throws InputError, naming the muscle, for a value out of range.
  explicit Muscles(std::vector<Muscle> muscles);

  /// Relaxed, whatever their activation.
  [[nodiscard]] Nurbs rest() const;
  /// Reports the worst "volume_error", the "folded_count" and, with colliders, the
  /// "pierced_count". Its warnings name those muscles.
  /// Gain and jiggle sample `motion` nearby too, at 24ths of a second from the scene's start.
  [[nodiscard]] Nurbs pose(const AttachmentMotion& motion, const MuscleScene& scene,
                           Report& report) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

/// Closed quads and triangles of one topology in every pose, with "normal", and each muscle's name
/// as its faces' "object". `muscles` must come from Muscles.
[[nodiscard]] Geometry muscle_mesh(const Nurbs& muscles);

}  // namespace sinew
