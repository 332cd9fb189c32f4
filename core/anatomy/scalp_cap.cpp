#include "core/anatomy/scalp_cap.h"

#include <Eigen/Dense>

#include <algorithm>
#include <cmath>

#include "core/base/scalar.h"

namespace sinew {
namespace {

/// A cap strays from its sphere by no more than this share of the radius, as a root mean square.
constexpr double kRoughestCap = 0.2;
/// The least area of its opening, as a share of its own. That of a neck is far less.
constexpr double kLeastOpening = 0.15;
/// A mesh that encloses this share of the skull's radius is a whole head.
constexpr double kMostEnclosed = 0.75;

}  // namespace

std::optional<Ball> skull_under_cap(const Surface& surface, const Body& body) {
  const TriangleMesh& mesh = surface.mesh;
  Vec3 opening = Vec3::Zero();
  double whole = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    if (!body.has_piece[surface.pieces.of_triangle[t]]) continue;
    opening += mesh.vector_area(t);
    whole += mesh.vector_area(t).norm();
  }
  if (opening.norm() < kLeastOpening * whole) return std::nullopt;

  const auto each_corner = [&](const auto& visit) {
    for (int t = 0; t < mesh.triangle_count(); ++t) {
      if (!body.has_piece[surface.pieces.of_triangle[t]]) continue;
      const double area = mesh.vector_area(t).norm();
      for (int k = 0; k < 3; ++k) visit(Vec3(mesh.corner(t, k)), area);
    }
  };
  // On a sphere, the squared distance from the origin is linear in the position.
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  Eigen::Vector4d sums = Eigen::Vector4d::Zero();
  Eigen::AlignedBox3d box;
  each_corner([&](const Vec3& place, double area) {
    const Eigen::Vector4d row = place.homogeneous();
    moments += area * row * row.transpose();
    sums += area * place.squaredNorm() * row;
    box.extend(place);
  });
  const Eigen::Vector4d fit = moments.ldlt().solve(sums);
  const Vec3 centre = fit.head<3>() / 2;
  const double radius = std::sqrt(fit[3] + centre.squaredNorm());
  double error = 0;
  each_corner([&](const Vec3& place, double area) {
    error += area * square((place - centre).norm() - radius);
  });
  const double skull = std::min(radius, std::max(box.sizes().x(), radius) / 2);
  const bool is_cap = radius < box.diagonal().norm() &&
                      error < square(kRoughestCap * radius) * moments(3, 3) &&
                      body.tree[0].radius < kMostEnclosed * skull;
  return is_cap ? std::optional(Ball{centre, skull}) : std::nullopt;
}

}  // namespace sinew
