#pragma once

#include <cmath>
#include <vector>

#include "core/creature/skin.h"
#include "core/creature/skin/mesh.h"

namespace sinew {

/// The forces at one vertex, as SkinOptions describes them, but with lengths in scene units.
struct VertexForces {
  double bound, attach, slide, max_slide;  // Every iteration reads these, so they lie together.
  double stretch, compress, bend, fat_keep, mass, damping, gravity, force, pressure;

  [[nodiscard]] bool is_held() const { return bound == 1; }

  /// How much of `offset` the skin gives way to by sliding, on a surface with that unit `normal`.
  [[nodiscard, gnu::always_inline]] Vec3 slip(const Vec3& offset, const Vec3& normal,
                                              double scale) const {
    const Vec3 along = offset - offset.dot(normal) * normal;
    const double most = scale * max_slide;
    if (most == 0) return Vec3::Zero();
    return slide * most / std::sqrt(most * most + along.squaredNorm()) * along;
  }
};

/// One per vertex: the mean over its points, and held if any is. Throws InputError for a map of the
/// wrong length, or any option or painted value out of range.
[[nodiscard]] std::vector<VertexForces> vertex_forces(const SkinMesh& skin, const Geometry& maps,
                                                      const SkinOptions& options);

[[nodiscard]] std::vector<bool> held_vertices(const std::vector<VertexForces>& paint);

}  // namespace sinew
