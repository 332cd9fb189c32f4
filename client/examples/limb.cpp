#include "client/examples/limb.h"

#include <Eigen/Geometry>

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/scalar.h"

namespace sinew::examples {
namespace {

using std::numbers::pi;

constexpr double kHalfLength = 0.3;

/// The elbow is at x = 0. An `angle` of 0 is on top, inside the bend.
Vec3 plain_limb(double x, double angle) {
  const double radius = 0.041 - 0.035 * x + 0.008 * std::exp(-square((x + 0.15) / 0.09)) +
                        0.008 * std::exp(-square((x - 0.09) / 0.07));
  return {x, radius * std::cos(angle), radius * std::sin(angle)};
}

}  // namespace

Geometry limb(int rings, int sides) {
  Geometry mesh{.source = "a generated limb", .kind = Kind::kMesh};
  Positions points(3, (rings + 1) * sides);
  for (int point = 0; point < points.cols(); ++point) {
    const auto [ring, side] = std::div(point, sides);
    const double x = kHalfLength * (2.0 * ring / rings - 1);
    const double angle = 2 * pi * side / sides;
    points.col(point) = plain_limb(x, angle);
    points.col(point).tail<2>() *= 1 + 0.012 * std::sin(130 * x + 2 * angle);
    const int next = ring * sides + (side + 1) % sides;
    if (ring < rings) mesh.add_element(std::array{point, next, next + sides, point + sides});
  }
  mesh.set_positions(points);
  return mesh;
}

Geometry limb_curvenet(double degrees) {
  const double bend = degrees * kDegree;
  Geometry net{.source = "a generated curvenet", .kind = Kind::kCurves};
  Positions knots(3, 20);
  for (int ring = 0; ring < 5; ++ring) {
    for (int rail = 0; rail < 4; ++rail) {
      Vec3 knot = plain_limb(0.96 * kHalfLength * (ring - 2) / 2, pi / 2 * rail);
      if (ring == 1 && rail == 0) knot.y() *= 1 + 0.2 * bend;
      // The elbow's ring is mitred, and so keeps the arm's thickness through the bend.
      if (ring == 2) knot.y() /= std::sqrt(std::cos(bend / 2));
      knots.col(4 * ring + rail) = Eigen::AngleAxisd(ring < 2    ? 0
                                                     : ring == 2 ? bend / 2
                                                                 : bend,
                                                     Vec3::UnitZ()) *
                                   knot;
    }
    net.add_element(std::array{4 * ring, 4 * ring + 1, 4 * ring + 2, 4 * ring + 3, 4 * ring});
  }
  for (const int first : {0, 1, 2, 3, 8, 9, 10, 11})
    net.add_element(std::array{first, first + 4, first + 8});
  net.set_positions(knots);
  return net;
}

}  // namespace sinew::examples
