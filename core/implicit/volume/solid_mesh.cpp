#include "core/implicit/volume/solid_mesh.h"

#include <numeric>

#include "core/geometry/point_values.h"
#include "core/mesh/hole_filling.h"

namespace sinew::implicit {

Geometry to_geometry(QuadMesh mesh, const Vec3& origin, double voxel_size,
                     const std::string& source) {
  Geometry geometry{
      .source = source, .kind = Kind::kMesh, .origin = origin, .points = std::move(mesh.points)};
  geometry.corners.assign(mesh.quads.data(), mesh.quads.data() + mesh.quads.size());
  geometry.offsets.resize(mesh.quads.cols() + 1);
  for (int q = 0; q <= mesh.quads.cols(); ++q) geometry.offsets[q] = 4 * q;
  geometry.set_attribute(constant_attribute("voxel_size", voxel_size));
  return geometry;
}

CleanMesh solid_mesh(const Geometry& geometry) {
  if (geometry.point_count() == 0) return {};
  const int count = geometry.element_count();
  bool is_own =
      geometry.kind == Kind::kMesh && count > 0 && constant_value(geometry, "voxel_size") > 0;
  for (int q = 0; q <= count && is_own; ++q) is_own = geometry.offsets[q] == 4 * q;
  if (!is_own) return clean(geometry);

  CleanMesh solid{{geometry.positions(), Eigen::Matrix3Xi(3, 2 * count)},
                  std::vector<int>(geometry.point_count()),
                  std::vector<int>(2L * count),
                  Eigen::Matrix3Xi(3, 2 * count)};
  std::iota(solid.vertex_of_point.begin(), solid.vertex_of_point.end(), 0);
  for (int t = 0; t < 2 * count; ++t) {
    solid.face_of_triangle[t] = t / 2;
    solid.source_corners.col(t) = Eigen::Array3i(0, 1 + t % 2, 2 + t % 2) + t / 2 * 4;
    for (int k = 0; k < 3; ++k)
      solid.mesh.triangles(k, t) = geometry.corners[solid.source_corners(k, t)];
  }
  return solid;
}

CleanMesh closed_mesh(const Geometry& geometry) {
  CleanMesh solid = solid_mesh(geometry);
  if (constant_value(geometry, "voxel_size") > 0) return solid;
  return repaired_solid(std::move(solid), geometry.source);
}

std::vector<int> point_of_vertex(const CleanMesh& solid) {
  std::vector<int> points(solid.mesh.vertex_count());
  for (int point = 0; point < std::ssize(solid.vertex_of_point); ++point) {
    if (solid.vertex_of_point[point] >= 0) points[solid.vertex_of_point[point]] = point;
  }
  return points;
}

double voxel_size_of(const Geometry& geometry) {
  const double own = constant_value(geometry, "voxel_size");
  if (own > 0) return own;
  Eigen::AlignedBox3d box;
  for (const int point : geometry.corners) box.extend(geometry.position(point));
  return default_voxel_size(box);
}

}  // namespace sinew::implicit
