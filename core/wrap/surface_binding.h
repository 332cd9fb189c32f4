#pragma once

#include <optional>
#include <vector>

#include "core/solve/local_rotations.h"
#include "core/spatial/closest_point.h"

namespace sinew {

/// Makes geometry that lies on or near a mesh follow that mesh's animation. Each point rides on the
/// nearest place of the mesh, and its offset turns as the mesh does around there.
class SurfaceBinding {
 public:
  /// Throws InputError if `surface` has no face with any area.
  SurfaceBinding(const Geometry& geometry, const Geometry& surface);

  /// The geometry on the posed mesh, with its axes and directions rotated too. Throws InputError
  /// unless `posed_surface` is the bound mesh with its points moved.
  [[nodiscard]] Geometry evaluate(const Geometry& posed_surface) const;

  [[nodiscard]] std::size_t byte_size() const {
    return geometry_.byte_size() + 4 * surface_.byte_size() +
           geometry_.point_count() * (2 * sizeof(Vec3) + sizeof(Eigen::Vector3i)) +
           (rotations_ ? rotations_->byte_size() : 0);
  }

 private:
  Geometry geometry_;
  Geometry surface_;
  TriangleMesh part_;                // Of the surface, around the geometry.
  std::vector<int> surface_points_;  // One for each vertex of the part.
  Eigen::Matrix3Xi corners_;         // Vertices of the part, under each point.
  Positions weights_;
  Positions offsets_;
  double area_ = 0;
  std::optional<LocalRotations> rotations_;  // None if the geometry lies on the surface.
};

}  // namespace sinew
