#include "core/implicit/meshing/mesher.h"

#include <numbers>
#include <numeric>
#include <set>

#include "core/geometry/point_values.h"
#include "core/implicit/shapes/shapes.h"
#include "core/spatial/crossings.h"
#include "tests/core/implicit/fields.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::implicit::field_tests {
namespace {

using std::numbers::pi;
using test::is_closed;
using test::is_refused;
using test::piece_count;
using test::volume_of;

TEST(Meshing, PutsASphereAndItsNormalsInPlace) {
  const Vec3 centre(1e5, 0.3, -2);
  const Geometry mesh = mesh_of(field_of({{"ball", Sphere{1}, centre}}), 0.05);
  const Positions offsets = mesh.positions().colwise() - centre;
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_LT((offsets.colwise().norm().array() - 1).abs().maxCoeff(), 1e-3);
  EXPECT_LT(test::largest_gap(point_values(mesh, "normal", 3).cast<double>(), offsets), 1e-3);
}

TEST(Meshing, KeepsTheVolumeOfShapesTenVoxelsThick) {
  const double frustum = 2 * (1 - 0.25 * 0.25) * (1 - 0.25 * 0.25);  // Its height times cos².
  const auto cap = [](double r, double h) { return pi * h * h * (3 * r - h) / 3; };
  const std::vector<std::pair<Form, double>> cases = {
      {Sphere{0.5}, pi / 6},
      {Ellipsoid{{0.5, 0.8, 1.2}}, 4 * pi / 3 * 0.48},
      {RoundedBox{{1, 1.3, 2}}, 2.6},
      {RoundedBox{{1, 1, 1}, 0.25}, 0.125 + 6 * 0.0625 + 1.5 * pi / 16 + pi / 48},
      {Torus{1.2, 0.5}, 2 * pi * pi * 1.2 * 0.25},
      {RoundCone{{0, 0, 0}, {0, 2, 0}, 0.5, 0.5}, pi / 2 + pi / 6},
      {RoundCone{{0, 0, 0}, {0, 2, 0}, 1, 0.5},
       cap(1, 1.25) + cap(0.5, 0.375) + pi / 3 * frustum * 1.75}};
  for (const auto& [form, volume] : cases) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      const Positions place = test::random_points(2, seed);
      const Geometry mesh =
          mesh_of(field_of({{"shape", form, place.col(0), 90.0 * seed * place.col(1)}}), 0.1);
      EXPECT_TRUE(is_closed(mesh));
      EXPECT_NEAR(volume_of(mesh) / volume, 1, 0.01)
          << "form " << form.index() << ", seed " << seed;
    }
  }
}

TEST(Meshing, JoinsBlobsWhoseGapIsUnderAThirdOfTheBlend) {
  for (const auto& [gap, pieces] : {std::pair{0.12, 1}, {0.28, 2}}) {
    Shapes pair = {{"a", Sphere{0.5}}, {"b", Sphere{0.5}, {1 + gap, 0, 0}}};
    pair[1].blend = 0.6;
    EXPECT_EQ(piece_count(mesh_of(field_of(pair), 0.04)), pieces);
  }
}

TEST(Meshing, SubtractsAndIntersectsWithinAGroupAlone) {
  Shapes shapes = {{"left", Sphere{0.4}, {-0.6, 0, 0}},
                   {"group", Group{}},
                   {"right", Sphere{1}},
                   {"knife", RoundedBox{{4, 4, 4}}, {-2, 0, 0}}};
  shapes[2].parent = shapes[3].parent = "group";
  shapes[3].blend = 0;
  shapes[3].operation = Operation::kSubtract;
  EXPECT_NEAR(volume_of(mesh_of(field_of(shapes), 0.04)), 4 * pi / 3 * (0.5 + 0.064), 0.01);
  shapes[3].operation = Operation::kIntersect;
  EXPECT_NEAR(volume_of(mesh_of(field_of(shapes), 0.04)), 4 * pi / 3 * 0.5, 0.01);
}

TEST(Meshing, LeavesNoHoleInAFieldThatIsNoDistance) {
  const Geometry exact = mesh_of(field_of(sdf("length(p) - 1.")), 0.06);
  for (const char* field :
       {"100. * (length(p) - 1.)", "(length(p) - 1.) / 100.", "sign(length(p) - 1.)",
        "pow(length(p), 9.) - 1.", "1. - 1. / dot(p, p)"}) {
    const Geometry mesh = mesh_of(field_of(sdf(field)), 0.06);
    EXPECT_TRUE(is_closed(mesh)) << field;
    EXPECT_EQ(mesh.element_count(), exact.element_count()) << field;
    EXPECT_NEAR(volume_of(mesh) / (4 * pi / 3), 1, 0.01) << field;
  }
  EXPECT_TRUE(is_closed(
      mesh_of(field_of(sdf("max(dot(sin(9. * p), cos(9. * p.yzx)), length(p) - 1.)")), 0.04)));
}

TEST(Meshing, ClosesASurfaceThatOutgrowsItsBounds) {
  Field field = field_of({{"ball", Sphere{2}}});
  field.bounds = {Vec3(-1.5, -1.5, -3), Vec3(1.5, 1.5, 3)};
  const Geometry mesh = mesh_of(field, 0.05);
  EXPECT_TRUE(is_closed(mesh));
  EXPECT_EQ(piece_count(mesh), 1);
}

// Faces that share a vertex touch, so any further pair would be a crossing.
TEST(Meshing, MakesNoFaceCrossAnother) {
  const Positions centres = test::random_points(12, 5);
  Shapes shapes;
  for (int k = 0; k < centres.cols(); ++k) {
    shapes.push_back({std::to_string(k), Sphere{0.3 + 0.02 * k}, 0.6 * centres.col(k)});
    shapes.back().blend = 0.3;
  }
  const Geometry mesh = mesh_of(field_of(shapes), 0.04);
  const TriangleMesh fans = test::fan_triangles(mesh);
  std::vector<std::vector<int>> around(mesh.point_count());
  std::set<std::pair<int, int>> neighbours;
  for (int t = 0; t < fans.triangle_count(); ++t) {
    for (const int v : fans.triangles.col(t)) {
      for (const int other : around[v]) {
        if (other / 2 != t / 2) neighbours.emplace(other, t);
      }
      around[v].push_back(t);
    }
  }
  std::vector<std::int32_t> faces(mesh.element_count());
  std::iota(faces.begin(), faces.end(), 0);
  EXPECT_GT(faces.size(), 5000);
  EXPECT_EQ(count_crossings(mesh, faces).triangle_pairs, std::ssize(neighbours));
}

TEST(Meshing, RefusesWhatCannotBeMeshed) {
  const Field ball = field_of(sdf("length(p) - 1."));
  EXPECT_THAT([&] { mesh_of(field_of(sdf("sqrt(p.x) + p.y")), 0.1); },
              is_refused("blob.glsl", "NaN"));
  EXPECT_THAT([&] { mesh_of(ball, 1e-4); }, is_refused("voxel size", "memory"));
  EXPECT_THAT([&] { mesh_of(ball, -1); }, is_refused("voxel size"));
  EXPECT_THAT([&] { mesh_of(ball, 0.1, Motion::kNone, "nose"); }, is_refused("no part", "nose"));
  EXPECT_THAT([] { field_of({{"ball", Sphere{-1}}}); }, is_refused("ball", "negative"));
  EXPECT_THAT(
      [] {
        field_of({{"a", Sphere{1}}, {"a", Sphere{1}}});
      },
      is_refused("name of its own"));
}

}  // namespace
}  // namespace sinew::implicit::field_tests
