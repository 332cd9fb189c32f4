#include "core/spatial/closest_point.h"

#include <algorithm>
#include <limits>

#include "core/base/run_together.h"
#include "core/spatial/triangle_bvh.h"

namespace sinew {
namespace {

Vec3 closest_barycentric(const Vec3& p, const Mat3& corners) {
  const Vec3 normal = (corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0));
  Vec3 weights;
  for (int k = 0; k < 3; ++k) {
    const Vec3 start = corners.col((k + 1) % 3);
    weights[k] = (corners.col((k + 2) % 3) - start).cross(p - start).dot(normal);
  }
  if (weights.minCoeff() > 0) return weights / weights.sum();

  weights = Vec3::UnitX();
  double nearest = std::numeric_limits<double>::infinity();
  for (int k = 0; k < 3; ++k) {
    const Vec3 edge = corners.col((k + 1) % 3) - corners.col(k);
    const Vec3 offset = p - corners.col(k);
    const double along =
        edge.isZero(0) ? 0 : std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0, 1.0);
    if (const double gap = (offset - along * edge).squaredNorm(); gap < nearest) {
      nearest = gap;
      weights = (1 - along) * Vec3::Unit(k) + along * Vec3::Unit((k + 1) % 3);
    }
  }
  return weights;
}

}  // namespace

struct ClosestPointQuery::Tables {
  explicit Tables(TriangleMesh given)
      : mesh(std::move(given)),
        face_normals(3, mesh.triangle_count()),
        on_border(mesh.vertex_count()) {
    run_together([&] { bvh = TriangleBvh(mesh); }, [&] { normals = vertex_normals(mesh); },
                 [&] { twins = twin_edges(mesh); });
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      face_normals.col(t) = mesh.vector_area(t).normalized();
      for (int k = 0; k < 3; ++k) {
        if (twins[3 * t + k] == kBorderEdge) on_border[mesh.triangles(k, t)] = true;
      }
    }
  }

  TriangleMesh mesh;
  TriangleBvh bvh;
  std::vector<int> twins;
  Positions normals;
  Positions face_normals;
  std::vector<bool> on_border;
};

ClosestPointQuery::ClosestPointQuery(TriangleMesh mesh)
    : tables_(std::make_shared<Tables>(std::move(mesh))) {}

SurfacePoint ClosestPointQuery::closest(const Vec3& position) const {
  const Tables& tables = *tables_;
  SurfacePoint point{tables.bvh.nearest(position.x(), position.y(), position.z())};
  const auto vertices = tables.mesh.triangles.col(point.triangle);
  const Mat3 corners = tables.mesh.vertices(Eigen::all, vertices);
  point.weights = closest_barycentric(position, corners);
  point.position = corners * point.weights;

  Vec3 normal = tables.face_normals.col(point.triangle);
  int k = 0;
  if (point.weights.maxCoeff(&k) == 1) {
    normal = tables.normals.col(vertices[k]);
    point.on_border = tables.on_border[vertices[k]];
  } else if (point.weights.minCoeff(&k) == 0) {
    const int twin = tables.twins[3 * point.triangle + (k + 1) % 3];
    if (twin >= 0) normal += tables.face_normals.col(twin / 3);
    point.on_border = twin == kBorderEdge;
  }

  const Vec3 gap = position - point.position;
  point.distance = !point.on_border && gap.dot(normal) < 0 ? -gap.norm() : gap.norm();
  const bool touches = gap.norm() * tables.bvh.inverse_size < 1e-6;
  point.outward = touches ? normal.normalized() : Vec3(gap / point.distance);
  return point;
}

Vec3 ClosestPointQuery::smooth_normal(const SurfacePoint& point) const {
  const Mat3 normals = tables_->normals(Eigen::all, tables_->mesh.triangles.col(point.triangle));
  return (normals * point.weights).normalized();
}

const TriangleMesh& ClosestPointQuery::mesh() const { return tables_->mesh; }

std::size_t ClosestPointQuery::byte_size() const {
  constexpr std::size_t kBytesPerTriangle = 140;
  return kBytesPerTriangle * tables_->mesh.triangle_count();
}

}  // namespace sinew
