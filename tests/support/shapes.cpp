#include "tests/support/shapes.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

namespace sinew::test {

using std::numbers::pi;

Geometry grid(int columns, int rows, const std::function<Vec3(double, double)>& shape) {
  Geometry mesh{.source = "grid", .kind = Kind::kMesh};
  Positions points(3, (columns + 1) * (rows + 1));
  for (int k = 0; k < points.cols(); ++k) {
    const auto [row, column] = std::div(k, columns + 1);
    points.col(k) = shape(1.0 * column / columns, 1.0 * row / rows);
    if (column < columns && row < rows)
      mesh.add_element(std::array{k, k + 1, k + columns + 2, k + columns + 1});
  }
  mesh.set_positions(points);
  return mesh;
}

Geometry sheet(int cells) {
  return grid(cells, cells, [](double u, double v) { return Vec3(2 * u - 1, 2 * v - 1, 0); });
}

Geometry sphere(int rings, double bumpiness) {
  return grid(2 * rings, rings, [&](double u, double v) -> Vec3 {
    const Vec3 p(std::sin(pi * v) * std::cos(2 * pi * u), -std::cos(pi * v),
                 -std::sin(pi * v) * std::sin(2 * pi * u));
    return p * (1 + bumpiness * std::sin(5 * p.x()) * std::sin(4 * p.y() + 1) *
                        std::sin(3 * p.z() + 2));
  });
}

Geometry polylines(const std::vector<std::vector<Vec3>>& lines) {
  Geometry curves{.source = "lines", .kind = Kind::kCurves};
  std::vector<Vec3> points;
  for (const auto& line : lines) {
    std::vector<int> indices(line.size());
    std::iota(indices.begin(), indices.end(), points.size());
    curves.add_element(indices);
    points.insert(points.end(), line.begin(), line.end());
  }
  curves.set_positions(Positions::Map(points.front().data(), 3, std::ssize(points)));
  return curves;
}

Geometry mapped(const Geometry& geometry, const std::function<Vec3(const Vec3&)>& map) {
  Positions positions = geometry.positions();
  for (auto position : positions.colwise()) position = map(position);
  return deformed(geometry, positions);
}

Geometry shuffled(const Geometry& mesh, unsigned seed) {
  std::mt19937 random(seed);
  const auto permutation = [&](int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    return order;
  };
  const std::vector<int> place = permutation(mesh.point_count());
  Geometry result{
      .source = mesh.source, .kind = mesh.kind, .origin = mesh.origin, .points = mesh.points};
  result.points(Eigen::all, place) = mesh.points;
  for (const int face : permutation(mesh.element_count())) result.add_element(mesh.element(face));
  for (int& point : result.corners) point = place[point];
  return result;
}

Geometry triangle_soup(const Geometry& mesh) {
  Geometry soup{.source = mesh.source, .kind = Kind::kMesh, .origin = mesh.origin};
  std::vector<int> points;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto loop = mesh.element(face);
    for (std::size_t k = 2; k < loop.size(); ++k) {
      const int first = static_cast<int>(points.size());
      points.insert(points.end(), {loop[0], loop[k - 1], loop[k]});
      soup.add_element(std::array{first, first + 1 + face % 2, first + 2 - face % 2});
    }
  }
  soup.points = mesh.points(Eigen::all, points);
  return soup;
}

Geometry merged(const Geometry& first, const Geometry& second) {
  Geometry both = first;
  both.attributes.clear();
  Positions positions(3, first.point_count() + second.point_count());
  positions << first.positions(), second.positions();
  both.set_positions(positions);
  for (int e = 0; e < second.element_count(); ++e) both.add_element(second.element(e));
  for (std::size_t k = first.corners.size(); k < both.corners.size(); ++k)
    both.corners[k] += first.point_count();
  return both;
}

Positions random_points(int count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> coordinate(-1, 1);
  Positions points(3, count);
  for (double& x : points.reshaped()) x = coordinate(random);
  return points;
}

Similarity random_similarity(unsigned seed) {
  const Positions numbers = random_points(3, seed);
  return {Eigen::AngleAxisd(pi * numbers(0, 0), numbers.col(1).normalized()).toRotationMatrix(),
          std::exp2(numbers(1, 0)), numbers.col(2)};
}

double winding_number(const TriangleMesh& mesh, const Vec3& position) {
  double sum = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 a = (mesh.corner(t, 0) - position).normalized();
    const Vec3 b = (mesh.corner(t, 1) - position).normalized();
    const Vec3 c = (mesh.corner(t, 2) - position).normalized();
    sum += std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
  }
  return sum / (2 * pi);
}

double largest_gap(const Positions& a, const Positions& b) {
  return a.cols() == b.cols() ? (a - b).colwise().norm().maxCoeff<Eigen::PropagateNaN>() : HUGE_VAL;
}

double largest_gap(const Geometry& a, const Geometry& b) {
  return largest_gap(a.positions(), b.positions());
}

void for_each_simd_target(const std::function<void()>& body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace sinew::test
