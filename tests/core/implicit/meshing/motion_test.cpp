#include <gtest/gtest.h>

#include <numbers>

#include "core/geometry/point_values.h"
#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/shapes/shapes.h"
#include "core/spatial/closest_point.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using std::numbers::pi;

double velocity_error(const Geometry& mesh, const std::function<Vec3(const Vec3&)>& truth) {
  return test::largest_gap(point_values(mesh, "velocity", 3).cast<double>(),
                           test::mapped(mesh, truth).positions());
}

// Velocities are near 1, and their tolerance allows for rounding to float.
TEST(Velocities, FollowAMoveInBothModes) {
  const Vec3 speed(1, -2, 0.5);
  const Field field = field_of([&](double t) {
    return Shapes{{"a", Sphere{0.5}, t * speed}, {"b", Torus{0.6, 0.2}, t * speed}};
  });
  for (const Motion motion : {Motion::kBlended, Motion::kProxy})
    EXPECT_LT(
        velocity_error(mesh_of(field, 0.05, motion), [&](const Vec3&) { return Vec3(speed); }),
        1e-3);
}

TEST(Velocities, CatchSpinAndSwellingOnlyWhenBlended) {
  const Field field = field_of([](double t) {
    return Shapes{{"a", Sphere{1 + 0.5 * t}, Vec3::Zero(), {0, 180 / pi * t, 0}}};
  });
  EXPECT_LT(velocity_error(mesh_of(field, 0.05),
                           [](const Vec3& x) { return Vec3(Vec3::UnitY().cross(x) + 0.5 * x); }),
            2e-3);
  EXPECT_LT(velocity_error(mesh_of(field, 0.05, Motion::kProxy),
                           [](const Vec3&) { return Vec3(0, 0, 0); }),
            1e-6);
}

TEST(Velocities, KeepUpWithMergingBlobs) {
  const Animation merging = [](double t) {
    Shapes pair = {{"a", Sphere{0.5}}, {"b", Sphere{0.4}, {0.8 - t, 0.2 * t, 0}}};
    pair[1].blend = 0.5;
    return pair;
  };
  const Geometry now = mesh_of(field_of(merging), 0.05);
  const ClosestPointQuery later(test::fan_triangles(mesh_of(field_of(merging, 0.02), 0.02)));
  const Positions moved = now.positions() + 0.02 * point_values(now, "velocity", 3).cast<double>();
  // A tenth of the distance moved.
  for (const auto& point : moved.colwise())
    ASSERT_LT(std::abs(later.closest(point).distance), 0.002);
}

TEST(Velocities, ComeFromGlslByItsClockOrItsProxies) {
  const Geometry moving = mesh_of(field_of(sdf("length(p - vec3(time, 0, 0)) - .7")), 0.05);
  EXPECT_LT(velocity_error(moving, [](const Vec3&) { return Vec3(1, 0, 0); }), 2e-3);
  const GlslPose pose{.uniforms = {{"centre", {0, 0, 0}, {0, 2, 0}}}, .proxies = {{"centre", 0.7}}};
  const Field field = field_of("uniform vec3 centre;" + sdf("distance(p, centre) - .7"), pose);
  for (const Motion motion : {Motion::kBlended, Motion::kProxy})
    EXPECT_LT(
        velocity_error(mesh_of(field, 0.05, motion), [](const Vec3&) { return Vec3(0, 2, 0); }),
        2e-3);
}

}  // namespace
}  // namespace sinew::implicit::field_tests
