#include "core/creature/tessellation.h"

#include "core/creature/muscles.h"
#include "tests/core/creature/muscle/posed_muscles.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::muscle_tests {
namespace {

TEST(MuscleMesh, IsClosedWithOutwardNormalsAndNames) {
  const Geometry mesh =
      muscle_mesh(Muscles({straight_muscle(), {.path = {{{0, 1, 0}}, {{0, 2, 0}}}}}).rest());
  validate(mesh);
  const CleanMesh cleaned = clean(mesh);
  EXPECT_EQ(cleaned.mesh.vertex_count(), mesh.point_count());
  EXPECT_THAT(twin_edges(cleaned.mesh), testing::Each(testing::Ge(0)));
  EXPECT_THAT(mesh.find_attribute("object")->labels, testing::ElementsAre("biceps", "muscle2"));
  const Positions normals = vertex_normals(cleaned.mesh);
  const auto& given = std::get<0>(mesh.find_attribute("normal")->values);
  for (int point = 0; point < mesh.point_count(); ++point) {
    const Vec3 normal = Eigen::Vector3f::Map(&given[3L * point]).cast<double>();
    EXPECT_GT(normal.dot(normals.col(cleaned.vertex_of_point[point])), 0.98) << point;
  }
}

TEST(Tessellation, LiesOnSurfacesOfAnyOrderAndKnots) {
  // Unclamped and uneven along u, with a crease; straight along v.
  NurbsSurface surface{
      "patch", 5, 2, {-3, -2, -1, -0.5, 0, 1, 1, 1, 1, 4, 5, 6, 7, 8}, {2, 2, 3, 5, 5}};
  surface.points.resize(4, 27);
  surface.points << random_points(27, 1), random_points(27, 2).row(0).array() + 1.5;
  const Geometry mesh = tessellate({.surfaces = {surface}});
  ASSERT_EQ(mesh.point_count(), 33 * 3);
  for (int point = 0; point < mesh.point_count(); ++point) {
    const int column = point % 33;
    const double u = column <= 16 ? column / 16.0 : 1 + 3 * (column - 16) / 16.0;
    EXPECT_LT(
        (mesh.position(point) - textbook_point(surface, u, surface.v_knots[point / 33 + 1])).norm(),
        1e-6);
  }
  surface.v_knots.pop_back();
  EXPECT_THAT(
      [&] {
        std::ignore = tessellate({"in.obj", {}, {surface}});
      },
      is_refused("in.obj", "patch"));
}

}  // namespace
}  // namespace sinew::test::muscle_tests
