#pragma once

#include <gtest/gtest.h>

#include <numbers>

#include "core/base/scalar.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {

inline constexpr double kSkinTurn = 2 * std::numbers::pi;
inline constexpr double kSkinStep = 1.0 / 96;
inline constexpr double kSkinFatStiffness = square(kSkinTurn * 10);

inline Geometry skin_map(Geometry mesh, const char* name,
                         const std::function<double(const Vec3&)>& at) {
  Eigen::RowVectorXd values(mesh.point_count());
  for (int point = 0; point < mesh.point_count(); ++point) values[point] = at(mesh.position(point));
  mesh.set_attribute(point_attribute(name, values));
  return mesh;
}

inline Positions shifted_points(const Geometry& mesh, const Vec3& shift) {
  return mesh.positions().colwise() + shift;
}

inline Geometry skin_ball(const Vec3& centre, double radius) {
  return mapped(sphere(12), [&](const Vec3& p) -> Vec3 { return centre + radius * p; });
}

inline Positions solved_skin(const Skin& skin, const SkinPose& pose) {
  Report report;
  const Geometry result = skin.solve(pose, report);
  for (const Figure& figure : report.figures) {
    EXPECT_TRUE(figure.is_within_limit()) << figure.name << " " << figure.value;
  }
  return result.positions();
}

inline Geometry simulated_skin(const Skin& skin, const SkinAnimation& animation, int steps,
                               Report& report) {
  const DynamicSkin dynamic(skin, kSkinStep);
  SkinState state = dynamic.start(animation);
  while (state.step < steps) dynamic.advance(state, animation);
  return dynamic.result(state, animation, steps, report);
}

inline double least_distance(const Positions& points, const Geometry& solid) {
  const ClosestPointQuery surface(clean(solid).mesh);
  double least = std::numeric_limits<double>::infinity();
  for (const auto& point : points.colwise()) {
    least = std::min(least, surface.closest(point).distance);
  }
  return least;
}

}  // namespace sinew::test::skin_tests
