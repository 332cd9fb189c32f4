#pragma once

#include <memory>
#include <vector>

#include "core/spatial/closest_point.h"
#include "core/wearing/weight_sum.h"

namespace sinew {

/// Some faces of a character, as triangles that have its weights. It refers to the character.
class RiggedSurface {
 public:
  /// `mesh` has the character's points, in any pose. Throws InputError if the faces have no area.
  RiggedSurface(const Character& character, const Geometry& mesh, const std::vector<int>& faces);

  [[nodiscard]] const TriangleMesh& mesh() const { return query_->mesh(); }
  [[nodiscard]] SurfacePoint closest(const Vec3& position) const {
    return query_->closest(position);
  }
  /// The character's face that a triangle is part of.
  [[nodiscard]] int face_of(int triangle) const { return faces_[triangle]; }
  /// The character's point at a triangle's corner.
  [[nodiscard]] int point_at(int triangle, int corner) const { return points_(corner, triangle); }
  /// At barycentric coordinates, and by default at the triangle's centre.
  [[nodiscard]] WeightSum weights_at(int triangle, const Vec3& place = Vec3::Ones() / 3) const;

 private:
  const Character& character_;
  std::unique_ptr<const ClosestPointQuery> query_;
  std::vector<int> faces_;
  Eigen::Matrix3Xi points_;
};

}  // namespace sinew
