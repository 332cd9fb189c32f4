#include "core/creature/skin/mesh.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/scalar.h"
#include "core/base/similarity.h"
#include "core/creature/placement.h"
#include "core/creature/skin/scale.h"
#include "core/solve/laplacian.h"

namespace sinew {
namespace {

bool are_skinned_alike(const Character& character, int a, int b) {
  constexpr double kLeastSharedWeight = 0.9;
  const auto share = [&](int point, int joint) {
    const auto weights = character.weights.col(point).array();
    return (character.influences.col(point).array() == joint).select(weights, 0.0F).sum() /
           std::max(weights.sum(), 1e-20F);
  };
  const double total = character.weights.col(a).sum();
  if (total <= 0) return character.weights.col(b).sum() <= 0;
  double shared = 0;
  for (int k = 0; k < character.weights.rows(); ++k) {
    if (character.weights(k, a) <= 0) continue;
    const int joint = character.influences(k, a);
    shared += character.weights(k, a) / total * std::min(1.0F, share(b, joint) / share(a, joint));
  }
  return shared >= kLeastSharedWeight;
}

/// Weighted by area, so that a triangle that collapses fades out.
Positions skin_normals(const Eigen::Matrix3Xi& triangles, const Positions& vertices) {
  Positions normals = Positions::Zero(3, vertices.cols());
  for (const auto& triangle : triangles.colwise()) {
    const Vec3 apex = vertices.col(triangle[0]);
    const Vec3 area = (vertices.col(triangle[1]) - apex).cross(vertices.col(triangle[2]) - apex);
    for (int k = 0; k < 3; ++k) normals.col(triangle[k]) += area;
  }
  for (auto normal : normals.colwise()) normal.normalize();
  return normals;
}

kernels::SparseRows cotangent_edges(const SkinMesh& skin) {
  const TriangleMesh& mesh = skin.mesh;
  std::vector<std::vector<std::pair<int, double>>> rings(skin.count());
  const auto add = [&](int from, int to, double weight) {
    const auto known = std::ranges::find(rings[from], to, &std::pair<int, double>::first);
    if (known == rings[from].end()) {
      rings[from].emplace_back(to, weight);
    } else {
      known->second += weight;
    }
  };
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (skin.is_sliver(t)) continue;
    const Vec3 weights = cotangent_weights(mesh.corner(t, 0), mesh.corner(t, 1), mesh.corner(t, 2));
    for (int k = 0; k < 3; ++k) {
      add(mesh.triangles(k, t), mesh.triangles((k + 1) % 3, t), weights[k]);
      add(mesh.triangles((k + 1) % 3, t), mesh.triangles(k, t), weights[k]);
    }
  }
  // The diagonal of a rectangle weighs nothing, and would only fill the factor.
  constexpr double kLeastWeight = 1e-4;
  kernels::SparseRows edges;
  for (const auto& ring : rings) {
    for (const auto& [neighbour, weight] : ring) {
      if (std::abs(weight) < kLeastWeight) continue;
      edges.columns.push_back(neighbour);
      edges.weights.push_back(weight);
    }
    edges.starts.push_back(static_cast<int>(edges.columns.size()));
  }
  return edges;
}

}  // namespace

SkinMesh::SkinMesh(const Geometry& rest, const Character* character)
    : given(rest), vertex_of_point(rest.point_count(), -1) {
  const CleanMesh cleaned = clean(rest);
  std::vector<std::vector<int>> copies(cleaned.mesh.vertex_count());
  for (int point = 0; point < rest.point_count(); ++point) {
    if (cleaned.vertex_of_point[point] < 0) continue;
    std::vector<int>& here = copies[cleaned.vertex_of_point[point]];
    const auto twin = std::ranges::find_if(here, [&](int vertex) {
      return character == nullptr || are_skinned_alike(*character, point, point_of_vertex[vertex]);
    });
    if (twin != here.end()) {
      vertex_of_point[point] = *twin;
      continue;
    }
    vertex_of_point[point] = static_cast<int>(point_of_vertex.size());
    here.push_back(vertex_of_point[point]);
    point_of_vertex.push_back(point);
  }
  mesh.vertices = rest.positions()(Eigen::all, point_of_vertex);
  mesh.triangles = cleaned.source_corners.unaryExpr(
      [&](int corner) { return vertex_of_point[rest.corners[corner]]; });
  size = bounds(mesh.vertices).sizes().maxCoeff();
  areas = vertex_areas(mesh);
  areas = areas.cwiseMax(1e-3 * areas.mean());
  normals = skin_normals(mesh.triangles, mesh.vertices);
  edges = cotangent_edges(*this);
}

bool SkinMesh::is_sliver(int triangle) const {
  double perimeter = 0;
  for (int k = 0; k < 3; ++k) {
    perimeter += (mesh.corner(triangle, k) - mesh.corner(triangle, (k + 1) % 3)).norm();
  }
  return mesh.vector_area(triangle).norm() <= 1e-4 * square(perimeter);
}

std::vector<Entry<double>> SkinMesh::blur_matrix(const Eigen::VectorXd& trust,
                                                 double radius) const {
  std::vector<Entry<double>> entries;
  entries.reserve(edges.columns.size() + count());
  for (int vertex = 0; vertex < count(); ++vertex) {
    double diagonal = trust[vertex] * areas[vertex];
    for (int k = edges.starts[vertex]; k < edges.starts[vertex + 1]; ++k) {
      entries.push_back({vertex, edges.columns[k], -square(radius) * edges.weights[k]});
      diagonal += square(radius) * edges.weights[k];
    }
    entries.push_back({vertex, vertex, diagonal});
  }
  return entries;
}

Geometry SkinMesh::posed(const Positions& points, const Positions& vertices,
                         const MatrixField& rotations, const SkinScale& scale) const {
  const Attribute* normal = given.find_attribute("normal");
  if (normal == nullptr || normal->width != 3 ||
      !std::holds_alternative<std::vector<float>>(normal->values) ||
      (normal->domain != Domain::kPoint && normal->domain != Domain::kCorner)) {
    return deformed(given, points);
  }
  Attribute turned = *normal;
  Eigen::Map<Points> values(std::get<std::vector<float>>(turned.values).data(), 3,
                            given.count(turned.domain));
  const bool is_scaled = !scale.is_none();
  const Positions now = skin_normals(mesh.triangles, vertices);
  parallel_for(given.count(turned.domain), kSkinBlock, [&](int index) {
    const int vertex =
        vertex_of_point[turned.domain == Domain::kPoint ? index : given.corners[index]];
    if (vertex < 0) return;
    const Vec3 carried = matrix_at(rotations, vertex) * normals.col(vertex);
    Vec3 value = matrix_at(rotations, vertex) * values.col(index).cast<double>();
    if (!carried.isZero() && !now.col(vertex).isZero()) {
      value = rotation_between(carried, now.col(vertex)) * value;
    }
    if (is_scaled) {
      const Vec3 scaled =
          cofactors(scale.locals.empty() ? Mat3(scale.whole.linear()) : scale.locals[vertex].map) *
          value;
      if (scaled.squaredNorm() > 0) value = scaled.normalized();
    }
    values.col(index) = value.cast<float>();
  });
  Geometry result = given;
  result.set_positions(points);
  result.set_attribute(std::move(turned));
  return result;
}

std::size_t SkinMesh::byte_size() const {
  constexpr std::size_t kBytesPerVertex = 90;
  return given.byte_size() + edges.byte_size() + kBytesPerVertex * count();
}

}  // namespace sinew
