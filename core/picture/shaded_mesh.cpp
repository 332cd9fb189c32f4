#include "core/picture/shaded_mesh.h"

#include <cmath>

#include "core/geometry/triangulate.h"

namespace sinew {
namespace {

// Past this, faces are about as small as pixels, so welding would hide no seam.
constexpr int kMostFacesToWeld = 100'000;
constexpr double kCreaseCosine = 0.75;

/// The faces as triangles over the mesh's own points, with nothing repaired.
CleanMesh split_faces(const Geometry& geometry) {
  CleanMesh result{{geometry.positions()}};
  std::vector<std::array<int, 3>> corners;
  std::vector<Vec3> loop;
  corners.reserve(geometry.corners.size());
  for (int face = 0; face < geometry.element_count(); ++face) {
    loop.clear();
    for (const int point : geometry.element(face))
      loop.emplace_back(result.mesh.vertices.col(point));
    triangulate(loop, corners);
    result.face_of_triangle.resize(corners.size(), face);
  }
  result.source_corners.resize(3, std::ssize(corners));
  result.mesh.triangles.resize(3, std::ssize(corners));
  for (int t = 0; t < std::ssize(corners); ++t) {
    for (int k = 0; k < 3; ++k) {
      result.source_corners(k, t) = geometry.offsets[result.face_of_triangle[t]] + corners[t][k];
      result.mesh.triangles(k, t) = geometry.corners[result.source_corners(k, t)];
    }
  }
  return result;
}

/// Weighted by area, and of either sign, since the faces may be wound either way.
Positions unoriented_normals(const TriangleMesh& mesh) {
  Positions normals = Positions::Zero(3, mesh.vertex_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 area = mesh.vector_area(t);
    for (const int vertex : mesh.triangles.col(t))
      normals.col(vertex) += std::copysign(1.0, area.dot(normals.col(vertex))) * area;
  }
  return normals;
}

Vec3 corner_weights(const RayHit& hit) { return {1 - hit.uv.sum(), hit.uv.x(), hit.uv.y()}; }

}  // namespace

ShadedMesh::ShadedMesh(const Geometry& geometry, bool is_as_modelled)
    : geometry_(&geometry), is_as_modelled_(is_as_modelled) {
  const Attribute* own = geometry.find_attribute("normal");
  if (is_as_modelled && own != nullptr && own->width == 3 &&
      std::holds_alternative<std::vector<float>>(own->values)) {
    own_normals_ = own;
    triangles_ = split_faces(geometry);
  } else if (is_as_modelled && geometry.element_count() > kMostFacesToWeld) {
    triangles_ = split_faces(geometry);
    vertex_normals_ = unoriented_normals(mesh());
  } else {
    triangles_ = clean(geometry);
    vertex_normals_ = vertex_normals(mesh());
  }
}

Vec3 ShadedMesh::normal(const RayHit& hit, const Vec3& towards_eye) const {
  const Vec3 weights = corner_weights(hit);
  const double side = hit.normal.dot(towards_eye) < 0 ? -1 : 1;
  const Vec3 flat = side * hit.normal.normalized();
  Vec3 sum = Vec3::Zero();
  for (int k = 0; k < 3; ++k) {
    Vec3 normal;
    if (own_normals_ != nullptr) {
      const int index =
          geometry_->value_index(own_normals_->domain, triangles_.face_of_triangle[hit.primitive],
                                 triangles_.source_corners(k, hit.primitive));
      normal = Eigen::Vector3f(&std::get<std::vector<float>>(own_normals_->values)[3L * index])
                   .cast<double>();
    } else {
      normal = vertex_normals_.col(mesh().triangles(k, hit.primitive));
    }
    if (is_as_modelled_) {
      normal = std::copysign(1.0, normal.dot(flat)) * normal.normalized();
      if (own_normals_ == nullptr && normal.dot(flat) < kCreaseCosine) normal = flat;
    } else {
      normal *= side;
    }
    sum += weights[k] * normal;
  }
  return sum.squaredNorm() > 0 ? sum.normalized() : flat;
}

Colour ShadedMesh::colour(const RayHit& hit, const Tint& tint) const {
  const Vec3 weights = corner_weights(hit);
  Colour sum = Colour::Zero();
  for (int k = 0; k < 3; ++k) {
    sum += weights[k] * tint.at(*geometry_, triangles_.face_of_triangle[hit.primitive],
                                triangles_.source_corners(k, hit.primitive));
  }
  return sum;
}

}  // namespace sinew
