#pragma once

#include <string>
#include <vector>

#include "core/anatomy/anatomy.h"
#include "core/base/similarity.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/ray_caster.h"

namespace sinew {

/// A head, a bust or a whole character, as a wig sees it. Its skin is the surface that has its
/// scalp, with whatever is of one piece with that.
class Head {
 public:
  /// `mesh` is a stored anatomy, or else its anatomy is found. Throws InputError if it has no face
  /// with any area.
  explicit Head(const Geometry& mesh);

  [[nodiscard]] const std::string& name() const { return mesh_.source; }
  /// As it was given.
  [[nodiscard]] const Geometry& mesh() const { return mesh_; }
  /// How the head is held. They know the axes of its scene.
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] const Anatomy& anatomy() const { return anatomy_; }
  [[nodiscard]] const Vec3& centre() const { return skull_.centre; }
  /// Of the largest ball in the cranium.
  [[nodiscard]] double width() const { return 2 * skull_.radius; }
  /// Takes a head of unit width at the origin, Y up and facing +Z, to this one.
  [[nodiscard]] Similarity frame() const { return {axes_.rotation(), width(), centre()}; }

  [[nodiscard]] const ClosestPointQuery& skin() const { return skin_; }
  [[nodiscard]] const RayCaster& rays() const { return rays_; }
  /// Clothes, and the pieces of the body that are not one with the skin.
  [[nodiscard]] const TriangleMesh& obstacles() const { return obstacles_; }
  [[nodiscard]] const TriangleMesh& headwear() const { return headwear_; }
  /// All that hair can grow on: the skin's vertices and triangles, and then those of the obstacles.
  /// If there are any of those, each call builds it anew.
  [[nodiscard]] ClosestPointQuery body() const;
  /// The vertices of `body()`, placed where a posed copy of the mesh has them.
  [[nodiscard]] Positions body_vertices_in(const Geometry& posed) const;
  /// The height of what it stands on, along its scene's up axis. Minus infinity for a bust.
  [[nodiscard]] double ground() const { return ground_; }

  /// The face of the user's mesh that a place on the skin lies in.
  [[nodiscard]] int face_at(const SurfacePoint& point) const { return faces_[point.triangle]; }
  [[nodiscard]] bool has_uvs() const { return uvs_.cols() > 0; }
  /// The UVs of a skin triangle's corners, as columns. Only if it has UVs.
  [[nodiscard]] Eigen::Matrix<double, 2, 3> corner_uvs(int triangle) const {
    return uvs_.middleCols<3>(3L * triangle).cast<double>();
  }
  [[nodiscard]] Eigen::Vector2d uv_at(const SurfacePoint& point) const {
    return corner_uvs(point.triangle) * point.weights;
  }

  [[nodiscard]] std::size_t byte_size() const;

 private:
  Head(const Geometry& mesh, const CleanMesh& cleaned);
  void sort_other_triangles(const CleanMesh& cleaned);
  void take_faces_and_uvs(const Geometry& mesh, const CleanMesh& cleaned);

  Geometry mesh_;
  Anatomy anatomy_;
  Skull skull_;
  Axes axes_;
  std::vector<int> faces_;
  Eigen::Matrix2Xf uvs_;
  ClosestPointQuery skin_;
  RayCaster rays_;
  TriangleMesh obstacles_;
  std::vector<int> body_points_;  // The mesh's point at each vertex of the body.
  TriangleMesh headwear_;
  double ground_ = -HUGE_VAL;
};

/// `axes`, turned to be `held`. They stay as they are if that is no turn at all.
[[nodiscard]] Axes turned_to(const Axes& axes, const Mat3& held);

/// Part of a head's skin with no edge over `longest`. Throws InputError if it has a huge face.
[[nodiscard]] TriangleMesh refined(const TriangleMesh& part, double longest, const Head& head);

}  // namespace sinew
