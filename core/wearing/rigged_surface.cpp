#include "core/wearing/rigged_surface.h"

namespace sinew {

RiggedSurface::RiggedSurface(const Character& character, const Geometry& mesh,
                             const std::vector<int>& faces)
    : character_(character) {
  Geometry part{mesh.source, Kind::kMesh, mesh.basis, mesh.axes, mesh.origin, mesh.points};
  for (const int face : faces) part.add_element(mesh.element(face));
  CleanMesh cleaned = clean(part);
  faces_ = std::move(cleaned.face_of_triangle);
  for (int& face : faces_) face = faces[face];
  points_ = cleaned.source_corners.unaryExpr([&](int corner) { return part.corners[corner]; });
  query_ = std::make_unique<ClosestPointQuery>(std::move(cleaned.mesh));
}

WeightSum RiggedSurface::weights_at(int triangle, const Vec3& place) const {
  WeightSum sum;
  for (int corner = 0; corner < 3; ++corner)
    sum.add(character_, points_(corner, triangle), place[corner]);
  return sum;
}

}  // namespace sinew
