#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include "core/geometry/point_values.h"
#include "core/implicit/circuits/circuits.h"
#include "core/implicit/circuits/ray_distance.h"
#include "core/implicit/expression/batch.h"
#include "core/implicit/expression/prune.h"
#include "core/implicit/glsl_field.h"
#include "core/implicit/meshing/mesher.h"
#include "core/implicit/meshing/part_masks.h"
#include "core/implicit/shapes/shapes.h"
#include "core/implicit/volume/regions.h"
#include "core/spatial/crossings.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"
#include "tests/support/solids.h"

namespace sinew::implicit {
namespace {

using std::numbers::pi;
using test::is_closed;
using test::is_refused;
using test::piece_count;
using test::volume_of;
using testing::ElementsAre;
using testing::HasSubstr;
using Shapes = std::vector<Shape>;
using Animation = std::function<Shapes(double seconds)>;

Field field_of(const Animation& shapes, double seconds = 0) {
  return shape_field(shapes(seconds), shapes(seconds + 1e-5), 1e-5, "rig");
}

Field field_of(const Shapes& shapes) { return shape_field(shapes, shapes, 1, "rig"); }

Field field_of(const std::string& glsl, GlslPose pose = {}) {
  Report report;
  pose.bounds = {Vec3::Constant(-1.5), Vec3::Constant(1.5)};
  return glsl_field(GlslProgram::compile(glsl, "blob.glsl"), pose, "blob.glsl", report);
}

Geometry mesh_of(const Field& field, double voxel_size, Motion motion = Motion::kBlended,
                 const std::string& part = {}) {
  Report report;
  return mesh_field(field, {part, voxel_size, motion}, report);
}

std::string sdf(const std::string& expression) {
  return "float sdf(vec3 p) { return " + expression + "; }";
}

double velocity_error(const Geometry& mesh, const std::function<Vec3(const Vec3&)>& truth) {
  return test::largest_gap(point_values(mesh, "velocity", 3).cast<double>(),
                           test::mapped(mesh, truth).positions());
}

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

std::vector<std::string> faults_in_mesh_of(const Field& field, double voxel_size) {
  Report report;
  std::ignore = mesh_field(field, {.voxel_size = voxel_size}, report);
  std::vector<std::string> names;
  for (const Figure& figure : report.figures) {
    if (!figure.is_within_limit()) names.push_back(figure.name);
  }
  return names;
}

TEST(Meshing, ABodyThatTheBoundsCutOrMissIsPoor) {
  const Geometry half = mesh_of(field_of(sdf("p.y")), 0.07);
  EXPECT_TRUE(is_closed(half));
  EXPECT_NEAR(volume_of(half), 13.5, 0.05);
  for (const char* body : {"p.y", "length(p - 40.) - 1.", "length(max(abs(p) - .5, 0.))"})
    EXPECT_THAT(faults_in_mesh_of(field_of(sdf(body)), 0.07), ElementsAre("cut_by_bounds")) << body;
}

TEST(Meshing, AnAbsentBodyOnlyWarns) {
  Report report;
  EXPECT_EQ(mesh_field(field_of(sdf("length(p) + 1.")), {}, report).point_count(), 0);
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("empty")));
  EXPECT_TRUE(std::ranges::all_of(report.figures, &Figure::is_within_limit));
}

TEST(Meshing, AShellThatBreaksUpIsPoorUntilItHasTheVoxelsThatAreAdvised) {
  const Field shell = field_of(sdf("abs(length(p) - .3) - .008"));
  Report report;
  EXPECT_NE(piece_count(mesh_field(shell, {.voxel_size = 0.04}, report)), 2);
  EXPECT_FALSE(report.figures.at(0).is_within_limit());
  const std::string& advice = report.figures.at(0).advice;
  const double advised = std::stod(advice.substr(advice.find("size of ") + 8));
  ASSERT_GT(advised, 0.008);
  EXPECT_EQ(piece_count(mesh_of(shell, advised)), 2);  // Its outside and its inside.
  EXPECT_THAT(faults_in_mesh_of(shell, advised), ElementsAre());
}

TEST(Meshing, ADropletIsMeshedOrElseCountedAsLost) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::uniform_real_distribution<double> within(0.9, 1.3);
  int lost = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const Vec3 place{within(random), within(random), within(random)};
    const Field field = field_of({{"ball", Sphere{0.8}}, {"drop", Sphere{0.015}, place}});
    const bool is_meshed = piece_count(mesh_of(field, 0.05)) == 2;
    EXPECT_EQ(faults_in_mesh_of(field, 0.05),
              is_meshed ? std::vector<std::string>{} : std::vector<std::string>{"lost_pieces"})
        << place.transpose();
    lost += is_meshed ? 0 : 1;
  }
  EXPECT_GT(lost, 10);
}

TEST(Meshing, AStillBallThatWouldSpinWithItsArmIsPoor) {
  const auto faults = [](const std::string& body) {
    return faults_in_mesh_of(
        field_of(
            "float box(vec3 p) { p = abs(p) - vec3(.7, .1, .2); return max(p.x, max(p.y, p.z)); }\n"
            "vec3 turned(vec3 p) { float c = cos(time), s = sin(time);\n"
            "  return vec3(c * p.x + s * p.y, c * p.y - s * p.x, p.z); }\n" +
                sdf(body),
            {.seconds = 0.3}),
        0.03);
  };
  EXPECT_THAT(faults("min(length(p) - .4, box(turned(p)))"), ElementsAre("doubtful_motion_share"));
  EXPECT_THAT(faults("box(turned(p))"), ElementsAre());
  EXPECT_THAT(faults("box(p - vec3(time, 0, 0))"), ElementsAre());
}

TEST(Meshing, SharpEdgesAndTipsAreNoLoss) {
  for (const char* body : {"max(max(abs(p.x + .3 * p.y), abs(p.y - .4 * p.z)), abs(p.z)) - .6",
                           "max(length(p.xz) - .25 * (1.2 - p.y), -1. - p.y)",
                           "max(length(p) - 1., .9 - length(p - vec3(.6, .1, 0)))"})
    EXPECT_THAT(faults_in_mesh_of(field_of(sdf(body)), 0.03), ElementsAre()) << body;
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

void check_random_programs() {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](float low, float high) {
      return std::uniform_real_distribution<float>(low, high)(random);
    };
    Graph graph;
    std::array<std::vector<Graph::Id>, 2> terms = {
        {{0, 1, 2, graph.constant(between(-2, 2)), graph.constant(between(0, 1))},
         {graph.integer(3)}}};
    const auto pick = [&](bool integer) {
      return terms[integer][random() % terms[integer].size()];
    };
    const Graph::Id off_centre = graph.apply(Op::kSubtract, Graph::kX, terms[0][3]);
    terms[0].push_back(graph.apply(
        Op::kSubtract, graph.apply(Op::kLength, off_centre, Graph::kY, Graph::kZ), terms[0][4]));
    const auto scaled = [&](Graph::Id axis) {
      return graph.apply(Op::kMultiply, graph.offset(axis, between(-2, 2)), terms[0][3 + axis % 2]);
    };
    terms[0].push_back(graph.apply(Op::kSubtract, scaled(Graph::kY), scaled(Graph::kZ)));
    for (int step = 0; step < 12; ++step) {
      const auto op = static_cast<Op>(std::uniform_int_distribution(
          static_cast<int>(Op::kNegate), static_cast<int>(Op::kBlendWeight))(random));
      const Graph::Id third =
          op == Op::kSelect ? graph.apply(Op::kLess, pick(false), pick(false)) : pick(false);
      terms[gives_integer(op)].push_back(
          graph.apply(op, pick(takes_integers(op)), pick(takes_integers(op)), third));
    }
    const Tape tape = graph.tape({terms[0].back()});
    Cell cell;
    Batch whole(tape);
    for (int axis = 0; axis < 3; ++axis) {
      const float low = between(-3, 3);
      const float high = low + between(0.01F, 1);
      cell[axis] = {low, high};
      for (float& value : whole.position[axis]) value = between(low, high);
    }
    Pruner pruner;
    const Interval bound = pruner.bound(tape, cell);
    Batch pruned(pruner.pruned());
    pruned.position = whole.position;
    whole.run();
    pruned.run();
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      const float value = whole.value(0)[lane];
      ASSERT_TRUE(std::isnan(value) ? bound.may_be_nan : bound.holds(value)) << "seed " << seed;
      ASSERT_THAT(pruned.value(0)[lane], testing::NanSensitiveFloatEq(value)) << "seed " << seed;
    }
  }
}

TEST(Intervals, HoldEverySampleOfRandomProgramsAndPruneNothingThatMatters) {
  test::for_each_simd_target(check_random_programs);
}

TEST(Intervals, DropFarShapesOfAChainAndChangeNoBit) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Positions centres = test::random_points(60, seed);
    Shapes shapes;
    for (int k = 0; k < centres.cols(); ++k) {
      shapes.push_back({std::to_string(k), Sphere{0.15}, centres.col(k)});
      shapes.back().blend = 0.05 * ((k + seed) % 5);
      if (k % 16 == 9 && seed % 2 == 0) shapes.back().operation = Operation::kSubtract;
    }
    const Field field = field_of(shapes);
    const Tape tape = field.graph.tape({field.whole.distance});
    const Vec3 middle = centres.col(59 - seed % 30) + Vec3(0.15, 0, 0) - field.origin;
    const Positions places = (0.04 * test::random_points(Batch::kLanes, seed)).colwise() + middle;
    Batch whole(tape);
    Cell cell;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::copy(places.row(axis).cast<float>().eval(), whole.position[axis].begin());
      cell[axis] = {std::ranges::min(whole.position[axis]), std::ranges::max(whole.position[axis])};
    }
    Pruner pruner;
    pruner.bound(tape, cell);
    EXPECT_LT(pruner.pruned().code.size(), tape.code.size() / 2) << "seed " << seed;
    Batch pruned(pruner.pruned());
    pruned.position = whole.position;
    whole.run_with_slopes();
    pruned.run_with_slopes();
    ASSERT_EQ(pruned.value(0), whole.value(0)) << "seed " << seed;
    ASSERT_EQ(pruned.slope(0, 1), whole.slope(0, 1)) << "seed " << seed;
  }
}

TEST(Graph, CollapsesAMovingTransformIntoOneStepWithItsSlopes) {
  // (2 + 3t) (x - 1 - 5t) - (z + 0.5) / 4 + 7
  Graph graph;
  const Graph::Id along =
      graph.apply(Op::kMultiply, graph.constant(2, 3), graph.offset(Graph::kX, 1, 5));
  const Graph::Id across =
      graph.apply(Op::kMultiply, graph.offset(Graph::kZ, -0.5), graph.constant(0.25));
  const Tape tape = graph.tape(
      {graph.apply(Op::kAdd, graph.apply(Op::kSubtract, along, across), graph.constant(7))});
  EXPECT_EQ(tape.code.size(), 1);
  test::for_each_simd_target([&] {
    Batch batch(tape);
    auto& [x, y, z] = batch.position;
    std::iota(x.begin(), x.end(), -60);
    std::iota(z.rbegin(), z.rend(), 3);
    batch.run_with_slopes();
    for (int lane = 0; lane < Batch::kLanes; ++lane) {
      ASSERT_EQ(batch.value(0)[lane], 2 * (x[lane] - 1) - (z[lane] + 0.5) / 4 + 7);
      const auto slope = [&](int axis) { return batch.slope(0, axis)[lane]; };
      ASSERT_THAT((std::array{slope(0), slope(1), slope(2), slope(3)}),
                  ElementsAre(2, 0, -0.25, 3 * (x[lane] - 1) - 10));
    }
  });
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

TEST(RayDistance, MeasuresThicknessAgainstTheRestPose) {
  const RayDistance rays(mesh_of(field_of({{"ball", Sphere{0.5}}}), 0.05));
  const Geometry doubled = rays.evaluate(mesh_of(field_of({{"ball", Sphere{1}}}), 0.05));
  EXPECT_LT((point_values(doubled, "ray_distance", 1).array() - 2).abs().maxCoeff(), 0.025);
  EXPECT_LT((point_values(doubled, "ray_multiplier", 1).array() - 2).abs().maxCoeff(), 0.06);
}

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

TEST(Parts, AreMaskedByFieldAndByVolumeAlike) {
  Shapes shapes = {{"head", Sphere{1}}, {"eye", Sphere{0.3}, {0, 0, 0.9}}};
  shapes[1].parts = {"eyes"};
  shapes[1].blend = 0;
  const Field field = field_of(shapes);
  const Geometry whole = mesh_of(field, 0.04);
  const Geometry eye = mesh_of(field, 0.04, Motion::kNone, "eyes");
  Geometry region = isolate_region({{&eye, Operation::kUnion, 1}});
  EXPECT_NEAR(volume_of(region) / (4 * pi / 3 * std::pow(0.34, 3)), 1, 0.03);
  region.set_attribute(constant_attribute("eyes", 1));
  for (const Geometry& painted :
       {paint_masks(whole, field, {}), transfer_attributes(region, whole, {"eyes"})}) {
    const auto mask = point_values(painted, "eyes", 1);
    for (int v = 0; v < whole.point_count(); ++v) {
      const double gap = (whole.position(v) - shapes[1].translate).norm() - 0.3;
      if (gap < 0.02 || gap > 0.13) {
        ASSERT_NEAR(mask(0, v), gap < 0.02 ? 1 : 0, 1e-3) << gap;
      }
    }
  }
  const Geometry socket = isolate_region({{&whole}, {&eye, Operation::kSubtract, 1}});
  EXPECT_TRUE(is_closed(socket));
  EXPECT_GT(ClosestPointQuery(test::fan_triangles(socket)).closest(shapes[1].translate).distance,
            0.3);
}

TEST(Regions, KeepAHollow) {
  const Geometry shell = mesh_of(field_of(sdf("abs(length(p) - .75) - .25")), 0.05);
  for (const double offset : {0.0, 2.0, -2.0}) {
    const Geometry region = isolate_region({{&shell, Operation::kUnion, offset}});
    const double wall = std::pow(1 + 0.05 * offset, 3) - std::pow(0.5 - 0.05 * offset, 3);
    EXPECT_EQ(piece_count(region), 2) << offset;
    EXPECT_TRUE(is_closed(region)) << offset;
    EXPECT_NEAR(volume_of(region) / (4 * pi / 3 * wall), 1, 0.01) << offset;
  }
}

// A mesh that does not say that it is Sinew's own goes through OpenVDB.
TEST(Regions, GrowAndCombineOwnMeshesAsOpenVdbDoesOthers) {
  const Geometry ball = mesh_of(field_of({{"ball", Sphere{0.6}}}), 0.05);
  const Geometry box = mesh_of(field_of({{"box", RoundedBox{{1, 1, 1}}, {0.5, 0, 0}}}), 0.05);
  const auto foreign = [](Geometry mesh) {
    mesh.attributes.clear();
    return mesh;
  };
  const Geometry other_ball = foreign(ball);
  const Geometry other_box = foreign(box);
  for (const auto& [operation, offset] : {std::pair{Operation::kIntersect, -4.3},
                                          {Operation::kSubtract, 0.0},
                                          {Operation::kUnion, 3.5}}) {
    for (const Geometry* mesh : {&ball, &other_ball}) {
      const Geometry grown = isolate_region({{mesh, Operation::kUnion, offset}}, 0.05);
      const Eigen::ArrayXd radii = grown.positions().colwise().norm();
      EXPECT_LT((radii - 0.6 - 0.05 * offset).abs().maxCoeff(), 0.005) << offset;
    }
    const Geometry own = isolate_region({{&ball}, {&box, operation, offset}});
    const Geometry other = isolate_region({{&other_ball}, {&other_box, operation, offset}}, 0.05);
    EXPECT_TRUE(is_closed(own)) << offset;
    EXPECT_NEAR(volume_of(own) / volume_of(other), 1, 0.005) << offset;
  }
}

}  // namespace
}  // namespace sinew::implicit
