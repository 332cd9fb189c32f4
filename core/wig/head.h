#pragma once

#include <string>
#include <vector>

#include "core/spatial/closest_point.h"
#include "core/spatial/ray_caster.h"
#include "core/wig/cranium.h"

namespace sinew {

/// The skin of a head, a bust or a whole body, ready for queries. Loose eyes, teeth, lashes and
/// fitting aids are left out.
class Head {
 public:
  /// Throws InputError if `mesh` has no face with any area.
  explicit Head(const Geometry& mesh);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Axes& axes() const { return axes_; }
  [[nodiscard]] const ClosestPointQuery& skin() const { return skin_; }
  [[nodiscard]] const RayCaster& rays() const { return rays_; }
  /// The result of `find_crania`, which is cached for the head's own axes.
  [[nodiscard]] std::vector<Cranium> crania(const Axes& axes) const;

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

  [[nodiscard]] std::size_t byte_size() const { return 2 * skin_.byte_size(); }

 private:
  Head(const Geometry& mesh, const CleanMesh& cleaned);

  std::string name_;
  Axes axes_;
  std::vector<int> faces_;
  Eigen::Matrix2Xf uvs_;
  ClosestPointQuery skin_;
  RayCaster rays_;
  std::vector<Cranium> crania_;
};

/// Part of a head's skin with no edge over `longest`. Throws InputError if it has a huge face.
[[nodiscard]] TriangleMesh refined(const TriangleMesh& part, double longest, const Head& head);

}  // namespace sinew
