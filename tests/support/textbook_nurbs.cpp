#include "tests/support/textbook_nurbs.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace sinew::test {
namespace {

/// The Cox-de Boor recursion.
double textbook_basis(const std::vector<double>& knots, int i, int order, double t) {
  if (t < knots[i] || t >= knots[i + order]) return 0;
  if (order == 1) return 1;
  const auto ratio = [](double a, double b) { return b > 0 ? a / b : 0; };
  return ratio(t - knots[i], knots[i + order - 1] - knots[i]) *
             textbook_basis(knots, i, order - 1, t) +
         ratio(knots[i + order] - t, knots[i + order] - knots[i + 1]) *
             textbook_basis(knots, i + 1, order - 1, t);
}

}  // namespace

Vec3 textbook_point(const NurbsSurface& surface, double u, double v) {
  u = std::min(u, std::nextafter(surface.u_knots[surface.u_count()], -1e9));
  v = std::min(v, std::nextafter(surface.v_knots[surface.v_count()], -1e9));
  Vec3 sum = Vec3::Zero();
  double total = 0;
  for (int j = 0; j < surface.v_count(); ++j) {
    const double row = textbook_basis(surface.v_knots, j, surface.v_order, v);
    for (int i = 0; row > 0 && i < surface.u_count(); ++i) {
      const Eigen::Vector4d point = surface.points.col(j * surface.u_count() + i);
      const double weight =
          row * textbook_basis(surface.u_knots, i, surface.u_order, u) * point.w();
      sum += weight * point.head<3>();
      total += weight;
    }
  }
  return sum / total;
}

double textbook_volume(const Nurbs& nurbs) {
  std::vector<std::pair<double, double>> nodes;
  for (int cell = 0; cell < 24; ++cell) {
    for (const int k : {-1, 0, 1})
      nodes.emplace_back((cell + 0.5 + k * std::sqrt(0.15)) / 24, (k == 0 ? 8.0 : 5.0) / 18 / 24);
  }
  const auto at = [&](double u, double v) { return textbook_point(nurbs.surfaces[0], u, v); };
  constexpr double kStep = 1e-6;
  double volume = 0;
  for (const auto& [u, du] : nodes) {
    for (const auto& [v, dv] : nodes) {
      const Vec3 normal =
          (at(u + kStep, v) - at(u - kStep, v)).cross(at(u, v + kStep) - at(u, v - kStep));
      volume += du * dv * at(u, v).dot(normal) / (12 * kStep * kStep);
    }
  }
  return volume;
}

}  // namespace sinew::test
