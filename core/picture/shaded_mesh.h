#pragma once

#include "core/picture/palette.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// A mesh as triangles to trace, with access to its normals and attributes.
class ShadedMesh {
 public:
  /// Keeps a reference to `geometry`. With `is_as_modelled` it shows the mesh's own normals, or
  /// else its sharp edges; without, it is smooth all over.
  ShadedMesh(const Geometry& geometry, bool is_as_modelled);

  [[nodiscard]] const TriangleMesh& mesh() const { return triangles_.mesh; }
  /// The unit normal, on the side from which the surface is seen.
  [[nodiscard]] Vec3 normal(const RayHit& hit, const Vec3& towards_eye) const;
  [[nodiscard]] Colour colour(const RayHit& hit, const Tint& tint) const;

 private:
  const Geometry* geometry_;
  bool is_as_modelled_;
  const Attribute* own_normals_ = nullptr;
  CleanMesh triangles_;
  Positions vertex_normals_;
};

}  // namespace sinew
