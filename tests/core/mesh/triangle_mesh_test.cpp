#include <numbers>

#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::test {
namespace {

TEST(Clean, TurnsASoupOfMixedWindingIntoAClosedOutwardMesh) {
  const TriangleMesh mesh = clean(shuffled(triangle_soup(sphere(40)), 1)).mesh;
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_EQ(mesh.vertex_count(), 80 * 39 + 2);
  EXPECT_NEAR(volume_of(mesh), 4 * std::numbers::pi / 3, 0.02);  // Facets cut 0.3% off the ball.
}

TEST(Clean, DropsRepeatedFaces) {
  EXPECT_EQ(clean(merged(sheet(3), sheet(3))).mesh.triangle_count(), 18);
}

TEST(Clean, KeepsTheAreaOfAConcavePolygonWhicheverCornerComesFirst) {
  std::vector<Vec3> ell = {{0, 0, 0}, {3, 0, 0}, {3, 1, 0}, {1, 1, 0}, {1, 3, 0}, {0, 3, 0}};
  std::vector<Vec3> dart = {{0, 0, 0}, {2, 1, 0}, {4, 0, 0}, {2, 3, 0}};
  for (int turn = 0; turn < 6; ++turn) {
    for (auto [loop, area] : {std::pair{&ell, 5.0}, {&dart, 4.0}}) {
      std::ranges::rotate(*loop, loop->begin() + 1);
      Geometry polygon = polylines({*loop});
      polygon.kind = Kind::kMesh;
      EXPECT_NEAR(vertex_areas(clean(polygon).mesh).sum(), area, 1e-12);
    }
  }
}

TEST(Clean, RefusesAMeshWithNoArea) {
  const Geometry line =
      mapped(sheet(2), [](const Vec3& p) { return Vec3(p.x() + 0.1 * p.y(), 0, 0); });
  EXPECT_THAT([&] { return clean(line); }, is_refused("grid", "any area"));
}

TEST(TwinEdges, PairTwoFacesAndMarkMore) {
  TriangleMesh book{Positions::Zero(3, 7), Eigen::Matrix3Xi(3, 5)};
  book.triangles << 0, 1, 0, 1, 2, 1, 0, 1, 0, 1, 2, 3, 4, 5, 6;
  std::vector<int> twins(15, kBorderEdge);
  twins[0] = twins[3] = twins[6] = twins[9] = kNonManifoldEdge;
  twins[1] = 12;
  twins[12] = 1;
  EXPECT_EQ(twin_edges(book), twins);
}

}  // namespace
}  // namespace sinew::test
