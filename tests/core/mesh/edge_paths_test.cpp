#include "core/mesh/edge_paths.h"

#include <gtest/gtest.h>

#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

TEST(EdgeGeodesics, RunStraightAlongAGridAndNotBetweenPieces) {
  const auto beside = [](const Vec3& p) { return Vec3(p + Vec3(5, 0, 0)); };
  const TriangleMesh mesh = clean(merged(sheet(4), mapped(sheet(4), beside))).mesh;
  const auto at = [&](double x, double y) {
    int vertex = 0;
    (mesh.vertices.colwise() - Vec3(x, y, 0)).colwise().norm().minCoeff(&vertex);
    return vertex;
  };
  const EdgeGeodesics paths(mesh);
  const auto way = paths.path(at(-1, 0), at(1, 0));
  ASSERT_EQ(way.size(), 5);
  for (int k = 0; k < 5; ++k) EXPECT_EQ(way[k], std::pair(at(0.5 * k - 1, 0), 0.5 * k));
  EXPECT_TRUE(paths.path(at(0, 0), at(5, 0)).empty());
  const Eigen::VectorXd distances = paths.distances({at(-1, 0), at(1, 0)}, 0.8);
  EXPECT_EQ(distances[at(0.5, 0)], 0.5);
  EXPECT_EQ(distances[at(0, 0)], 0.8);
}

}  // namespace
}  // namespace sinew::test
