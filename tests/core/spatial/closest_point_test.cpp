#include "core/spatial/closest_point.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(ClosestPointQuery, FindsTheSameDistanceAsATestOfEveryTriangle) {
  const TriangleMesh mesh = clean(sphere(14, 0.3)).mesh;
  std::vector<ClosestPointQuery> triangles;
  triangles.reserve(mesh.triangle_count());
  for (int t = 0; t < mesh.triangle_count(); ++t) triangles.emplace_back(submesh(mesh, {t}));
  const ClosestPointQuery surface(mesh);
  const Positions queries = 1.5 * random_points(100, 2);
  for_each_simd_target([&] {
    for (const auto& query : queries.colwise()) {
      double nearest = HUGE_VAL;
      for (const ClosestPointQuery& one : triangles)
        nearest = std::min(nearest, std::abs(one.closest(query).distance));
      const double sign = winding_number(mesh, query) > 0.5 ? -1 : 1;
      EXPECT_NEAR(surface.closest(query).distance, sign * nearest,
                  1e-5);  // The search is in floats.
    }
  });
}

TEST(ClosestPointQuery, MeasuresFromAFaceAnEdgeAndACornerOfASheet) {
  const ClosestPointQuery surface(clean(sheet(4)).mesh);
  EXPECT_NEAR(surface.closest({0.3, 0.1, -2}).distance, -2, 1e-12);
  EXPECT_NEAR(surface.closest({4, 0.1, -4}).distance, 5, 1e-12);  // Past a border is outside.
  EXPECT_NEAR(surface.closest({2, 3, -2}).distance, 3, 1e-12);
}

}  // namespace
}  // namespace sinew::test
