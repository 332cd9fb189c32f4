#include <numbers>

#include "core/geometry/nurbs.h"
#include "core/mesh/edge_paths.h"
#include "core/mesh/resample.h"
#include "core/spatial/closest_point.h"
#include "core/spatial/nearest_points.h"
#include "core/spatial/ray_caster.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

double volume(const TriangleMesh& mesh) {
  double sum = 0;
  for (int t = 0; t < mesh.triangle_count(); ++t)
    sum += mesh.vector_area(t).dot(mesh.centre(t)) / 3;
  return sum;
}

bool is_closed(const TriangleMesh& mesh) { return std::ranges::min(twin_edges(mesh)) >= 0; }

TEST(Clean, TurnsASoupOfMixedWindingIntoAClosedOutwardMesh) {
  const TriangleMesh mesh = clean(shuffled(triangle_soup(sphere(40)), 1)).mesh;
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_EQ(mesh.vertex_count(), 80 * 39 + 2);
  EXPECT_NEAR(volume(mesh), 4 * std::numbers::pi / 3, 0.02);  // Facets cut 0.3% off the ball.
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

template <int kDimensions>
void expect_true_neighbours(int count) {
  using Finder = NearestPoints<kDimensions>;
  const auto random_set = [](int size, unsigned seed) -> typename Finder::PointSet {
    return random_points(size * kDimensions / 3, seed)
        .reshaped(kDimensions, size)
        .template cast<float>();
  };
  auto points = random_set(count, 1);
  points.leftCols(count / 3).colwise() = points.col(count - 1);  // Ties.
  const auto queries = random_set(10, 2);
  const Finder finder(points);
  for (int q = 0; q < queries.cols(); ++q) {
    const Eigen::VectorXf gaps = (points.colwise() - queries.col(q)).colwise().norm();
    Eigen::VectorXf sorted = gaps;
    std::sort(sorted.begin(), sorted.end());
    for_each_simd_target([&] {
      std::array<typename Finder::Match, 9> matches{};
      ASSERT_EQ(finder.nearest(queries.col(q), matches), std::min(count, 9));
      for (int k = 0; k < std::min(count, 9); ++k) {
        EXPECT_NEAR(matches[k].distance, sorted[k], 1e-6);
        EXPECT_NEAR(gaps[matches[k].index], sorted[k], 1e-6);
      }
      EXPECT_NEAR(finder.nearest(queries.col(q)).distance, sorted[0], 1e-6);
    });
  }
}

TEST(NearestPoints, FindsWhatATestOfEveryPointDoes) {
  for (const int count : {1, 5, 16, 17, 257, 5000}) {
    SCOPED_TRACE(count);
    expect_true_neighbours<3>(count);
    expect_true_neighbours<6>(count);
  }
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

TEST(RayCaster, HitsASphereThatIsFarFromTheOrigin) {
  const Vec3 centre(1e6, 0, 0);
  const TriangleMesh mesh =
      clean(mapped(sphere(60), [&](const Vec3& p) -> Vec3 { return p + centre; })).mesh;
  RayCaster ray_caster(bounds(mesh.vertices));
  ray_caster.add_triangles(mesh);
  ray_caster.commit();
  EXPECT_NEAR(
      ray_caster.trace(centre + Vec3(0, 0.6, 5), -Vec3::UnitZ(), 10).value_or(RayHit()).distance,
      4.2, 2e-3);
  EXPECT_FALSE(ray_caster.is_blocked(centre + Vec3(0, 0.6, 5), -Vec3::UnitZ(), 4.1));
}

RayHit no_hit() { return {-1, -1, 0, Eigen::Vector2d::Zero(), Vec3::Zero()}; }

TEST(RayCaster, FindsTheSamePlacesWithAQuickIndex) {
  const TriangleMesh mesh = clean(sphere(12, 0.1)).mesh;  // Quads, and triangles at the poles.
  RayCaster ray_caster(bounds(mesh.vertices), RayCaster::Index::kQuick);
  ray_caster.add_triangles(mesh);
  ray_caster.commit();
  for (int t = 0; t < mesh.triangle_count(); ++t) {
    const Vec3 goal = 0.5 * mesh.corner(t, 0) + 0.2 * mesh.corner(t, 1) + 0.3 * mesh.corner(t, 2);
    const Vec3 out = mesh.vector_area(t).normalized();
    const RayHit hit = ray_caster.trace(goal + 0.01 * out, -out, 1).value_or(no_hit());
    ASSERT_EQ(hit.primitive, t);
    EXPECT_NEAR(hit.distance, 0.01, 1e-5);
    EXPECT_LT((hit.uv - Eigen::Vector2d(0.2, 0.3)).norm(), 1e-4);
    EXPECT_GT(hit.normal.normalized().dot(out), 0.999);
  }
}

TEST(RayCaster, GivesATubesTangentForItsNormal) {
  const Geometry line = polylines({{{-1, -1, 0}, {1, 1, 0}}});
  RayCaster ray_caster(bounds(line.positions()));
  ray_caster.add_tubes(line, 0.1);
  ray_caster.commit();
  const RayHit hit = ray_caster.trace({0, 0, 1}, -Vec3::UnitZ(), 2).value_or(no_hit());
  EXPECT_NEAR(hit.normal.normalized().dot(Vec3(1, 1, 0).normalized()), 1, 1e-5);
}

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

TEST(NurbsErrors, CountSurfacesAndPointsFromZero) {
  Nurbs nurbs{"patch", {}, {{"", 2, 2, {0, 0, 1, 1}, {0, 0, 1, 1}, Eigen::Matrix4Xd::Ones(4, 4)}}};
  nurbs.surfaces[0].points(3, 2) = -1;
  EXPECT_THAT([&] { validate(nurbs); }, is_refused("surface 0", "control point 2 "));
}

TEST(Resample, SplitsEdgesWithoutOpeningOrMovingTheSurface) {
  const TriangleMesh coarse = clean(sphere(5, 0.2)).mesh;
  const TriangleMesh fine = split_long_edges(coarse, 0.2).value_or(coarse);
  EXPECT_TRUE(is_closed(fine));
  EXPECT_LT(mean_edge_length(fine), 0.2);
  EXPECT_NEAR(volume(fine), volume(coarse), 1e-12);
}

TEST(Similarity, IsRecoveredFromPoints) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Positions from = random_points(5, seed);
    const Positions to = random_similarity(seed + 100).apply(from);
    EXPECT_LT(largest_gap(fit_similarity(from, to).apply(from), to), 1e-12) << "seed " << seed;
  }
}

TEST(Geometry, DeformingRecomputesNormalsAndPassesTheRestThrough) {
  Geometry mesh = sheet(1);
  mesh.set_attribute({"normal", Domain::kPoint, 3, std::vector<float>(12, 0.5F)});
  mesh.set_attribute({"id", Domain::kElement, 1, std::vector<std::int32_t>{7}});
  const Geometry upright = mapped(mesh, [](const Vec3& p) { return Vec3(p.x(), 0, p.y()); });
  EXPECT_THAT(std::get<0>(upright.find_attribute("normal")->values),
              testing::ElementsAre(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0));
  EXPECT_THAT(std::get<1>(upright.find_attribute("id")->values), testing::ElementsAre(7));
}

TEST(Geometry, ARenumberedMeshIsNotAPoseOfTheOriginal) {
  EXPECT_THAT([] { require_same_topology(sheet(3), shuffled(sheet(3), 1)); },
              is_refused("renumbered"));
  EXPECT_THAT([] { require_same_topology(sheet(3), sheet(4)); }, is_refused("25 points", "has 16"));
}

}  // namespace
}  // namespace sinew::test
