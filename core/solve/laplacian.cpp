#include "core/solve/laplacian.h"

#include "core/base/scalar.h"

namespace sinew {
namespace {

// Of the squared perimeter. Thinner faces would swamp their neighbours' weights.
constexpr double kLeastArea = 1e-8;

}  // namespace

Vec3 cotangent_weights(const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 ab = b - a;
  const Vec3 bc = c - b;
  const Vec3 ca = a - c;
  const double area = ab.cross(bc).norm() / 2;
  if (area <= kLeastArea * square(ab.norm() + bc.norm() + ca.norm())) return Vec3::Zero();
  return Vec3(bc.dot(ca), ca.dot(ab), ab.dot(bc)) / (-4 * area);
}

Eigen::MatrixXd polygon_laplacian(const Positions& corners) {
  const Eigen::Index count = corners.cols();
  Positions edges(3, count);
  Vec3 vector_area = Vec3::Zero();
  for (Eigen::Index k = 0; k < count; ++k) {
    edges.col(k) = corners.col((k + 1) % count) - corners.col(k);
    vector_area += 0.5 * Vec3(corners.col(k) - corners.col(0)).cross(Vec3(edges.col(k)));
  }
  const double area = vector_area.norm();
  if (area <= kLeastArea * square(edges.colwise().norm().sum())) return {};

  Positions gradient(3, count);
  for (Eigen::Index k = 0; k < count; ++k) {
    const Vec3 across = edges.col(k) + edges.col((k + count - 1) % count);
    gradient.col(k) = across.cross(vector_area) / (2 * area * area);
  }
  // What the gradient fails to explain of the change along each edge.
  Eigen::MatrixXd residual = -edges.transpose().lazyProduct(gradient);
  for (Eigen::Index k = 0; k < count; ++k) {
    residual(k, k) -= 1;
    residual(k, (k + 1) % count) += 1;
  }
  return area * gradient.transpose().lazyProduct(gradient) +
         residual.transpose().lazyProduct(residual);
}

void add_spring(int a, int b, double stiffness, std::vector<Entry<double>>& entries) {
  entries.insert(entries.end(),
                 {{a, a, stiffness}, {b, b, stiffness}, {a, b, -stiffness}, {b, a, -stiffness}});
}

LaplacianSmoother::LaplacianSmoother(const TriangleMesh& mesh, double radius)
    : areas_(vertex_areas(mesh).array() / square(radius) + 1e-9) {
  std::vector<Entry<double>> entries;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 weights = cotangent_weights(mesh.corner(t, 0), mesh.corner(t, 1), mesh.corner(t, 2));
    for (int k = 0; k < 3; ++k) {
      add_spring(mesh.triangles(k, t), mesh.triangles((k + 1) % 3, t), weights[k], entries);
    }
  }
  for (int v = 0; v < mesh.vertex_count(); ++v) entries.push_back({v, v, areas_[v]});
  solver_ = SparseSolver(entries, std::vector<bool>(mesh.vertex_count()));
}

}  // namespace sinew
