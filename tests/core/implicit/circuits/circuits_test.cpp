#include "core/implicit/circuits/circuits.h"

#include <gtest/gtest.h>

#include <numbers>

#include "core/implicit/circuits/ray_distance.h"
#include "core/implicit/shapes/shapes.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using std::numbers::pi;

struct Circuitry {
  Geometry at(const Shapes& pose, double seconds, const CircuitOptions& options = {},
              const Mat3& turn = Mat3::Identity()) {
    body = rays.evaluate(mesh_of(field_of(pose), 0.04));
    const Geometry surface = mesh_of(field_of(pose), 0.1);
    return carve_circuits(body, {{&nest, &surface, turn}}, seconds, options, report).curves;
  }

  Shapes rest = {{"egg", Ellipsoid{{0.6, 1, 0.8}}}};
  Nest nest{mesh_of(field_of(rest), 0.1), {.count = 30}};
  RayDistance rays{mesh_of(field_of(rest), 0.04)};
  Geometry body;
  Report report;
};

TEST(Circuits, StayInsideThinStretchedAndSplitBodies) {
  Circuitry circuitry;
  for (const Shapes& pose :
       {Shapes{{"thin", Ellipsoid{{0.9, 1.2, 0.1}}}},
        Shapes{{"long", RoundCone{{0, -2, 0}, {0, 2, 0}, 0.5, 0.08}}},
        Shapes{{"a", Sphere{0.5}, {0, 0.8, 0}}, {"b", Sphere{0.4}, {0, -0.7, 0}}},
        Shapes{{"ring", Torus{0.9, 0.15}}}}) {
    const Geometry curves = circuitry.at(pose, 0, {.carve = 1});
    const TriangleMesh body = test::fan_triangles(circuitry.body);
    ASSERT_GE(curves.element_count(), 30) << pose[0].name;
    for (int curve = 0; curve < curves.element_count(); ++curve) {
      const auto line = curves.element(curve);
      for (std::size_t k = 1; k < line.size(); k += 9) {
        const Vec3 middle = (curves.position(line[k - 1]) + curves.position(line[k])) / 2;
        ASSERT_GT(test::winding_number(body, middle), 0.5) << pose[0].name;
      }
    }
    const ClosestPointQuery surface(body);
    for (int v = 0; v < curves.point_count(); ++v)
      ASSERT_LT(surface.closest(curves.position(v)).distance, 0);
  }
}

TEST(Circuits, MoveAndGrowWithTheBody) {
  Circuitry circuitry;
  const Geometry rest = circuitry.at(circuitry.rest, 0.3);
  Shapes posed = circuitry.rest;
  posed[0] = {"egg", posed[0].form, {3, 1, 0}, {0, 0, 70}, Vec3::Constant(1.5)};
  const Mat3 turn = 1.5 * Eigen::AngleAxisd(70 * pi / 180, Vec3::UnitZ()).toRotationMatrix();
  const Geometry moved = circuitry.at(posed, 0.3, {}, turn);
  ASSERT_EQ(moved.element_count(), rest.element_count());
  for (int curve = 0; curve < rest.element_count(); ++curve) {
    const Vec3 expected = turn * rest.position(rest.element(curve)[0]) + posed[0].translate;
    EXPECT_LT((moved.position(moved.element(curve)[0]) - expected).norm(),
              0.06);  // 2% of its height.
  }
  EXPECT_NEAR(circuitry.report.figures.back().value, 0, 1e-9);
}

}  // namespace
}  // namespace sinew::implicit::field_tests
