#include "core/tail/tail.h"

#include <tbb/global_control.h>

#include "core/geometry/point_values.h"
#include "core/tail/feather.h"
#include "core/tail/measure.h"
#include "core/tail/obstacle.h"
#include "core/tail/sheet_kernel.h"
#include "tests/support/checks.h"
#include "tests/support/solids.h"
#include "tests/support/tails.h"

namespace sinew::tail {
namespace {

using std::numbers::pi;
using test::is_refused;
using test::largest_gap;

const Obstacle& flat_ground() {
  static const Obstacle ground(Vec3::Zero(), Vec3::UnitY());
  return ground;
}

/// Its middle column of points is its shaft.
Tail light_tail(const Layout& layout = {}) {
  const Geometry feather = test::odd_feather(2);
  return {&feather, layout};
}

PosedTail posed(const Tail& tail, const Controls& controls, const Surroundings& surroundings = {},
                double seconds = 0) {
  Report report;
  return tail.pose([&](double) { return controls; }, seconds, surroundings, report);
}

Vec3 tip(const PosedTail& tail, int id) {
  return tail.joints.position(tail.joints.element(id).back());
}

/// From the fan's middle, in a tail that lies flat, in rising order.
std::vector<double> tip_angles(const PosedTail& tail) {
  std::vector<double> angles(tail.joints.element_count());
  for (int id = 0; id < std::ssize(angles); ++id)
    angles[id] = std::atan2(-tip(tail, id).x(), -tip(tail, id).z()) * 180 / pi;
  std::ranges::sort(angles);
  return angles;
}

Eigen::ArrayXd shaft_lengths(const PosedTail& tail) {
  const int each = tail.feathers.point_count() / tail.joints.element_count();
  Eigen::ArrayXd lengths = Eigen::ArrayXd::Zero(tail.joints.element_count());
  for (int id = 0; id < lengths.size(); ++id) {
    for (int p = id * each + 7; p < (id + 1) * each; p += 5)
      lengths[id] += (tail.feathers.position(p) - tail.feathers.position(p - 5)).norm();
  }
  return lengths;
}

void expect_sound(const Tail& tail, const Controls& controls, const Surroundings& surroundings,
                  const Geometry* robe = nullptr) {
  Report report;
  const PosedTail result =
      tail.pose([&](double) { return controls; }, controls.swing, surroundings, report);
  measure_tail(result.feathers, feather_crossings(result.feathers),
               robe != nullptr ? robe : &result.robe, surroundings.ground, report);
  for (const Figure& figure : report.figures)
    EXPECT_TRUE(figure.is_within_limit()) << figure.name << " is " << figure.value;
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

class RandomTailPoses : public testing::TestWithParam<int> {};

TEST_P(RandomTailPoses, NeverCrossOrGoUnderTheGround) {
  const Geometry feather = GetParam() < 5 ? test::odd_feather(GetParam()) : peacock_feather();
  for (const auto& [count, layers] : {std::pair{100, 4}, {163, 5}}) {
    const Tail tail(&feather, {count, usual_layers(layers)});
    for (int seed = 1000 * GetParam() + count; seed % 1000 < count + 3; ++seed) {
      SCOPED_TRACE(seed);
      expect_sound(tail, test::random_tail_pose(seed, Feather(feather).length), {&flat_ground()});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Feathers, RandomTailPoses, testing::Range(0, 6));

// A cubic B-spline reproduces a product of linear functions, and adds 1/3 to a square.
TEST(Tail, EvaluatesItsSheetAsASplineOnEverySimdTarget) {
  constexpr int kNodeRows = 7;
  constexpr int kStride = 9;
  std::vector<SheetNode> nodes(1L * kNodeRows * kStride);
  for (int k = 0; k < std::ssize(nodes); ++k) {
    const std::div_t place = std::div(k, kStride);
    const auto u = static_cast<float>(place.quot - 1);
    const auto v = static_cast<float>(place.rem - 1);
    nodes[k] = {{u * u, u * v, v * v, 0}, {v, 1, u, 0}};
  }
  constexpr int kCount = 37;
  const Eigen::ArrayXf rows = (kNodeRows - 3) * (0.5F + 0.6F * Eigen::ArrayXf::Random(40));
  const Eigen::ArrayXf across = 0.6F * Eigen::ArrayXf::Random(40);
  const Eigen::ArrayXf heights = Eigen::ArrayXf::Random(40);
  test::for_each_simd_target([&] {
    Eigen::Matrix4Xf points(4, kCount);
    evaluate_sheet(nodes, kStride, {rows.data(), across.data(), heights.data(), kCount},
                   points.data());
    for (int k = 0; k < kCount; ++k) {
      const float u = rows[k];
      const float v = (across[k] + 0.5F) * (kStride - 3);
      const Eigen::Vector4f expected =
          Eigen::Vector4f(u * u + 1.0F / 3, u * v, v * v + 1.0F / 3, 0) +
          heights[k] * Eigen::Vector4f(v, 1, u, 0);
      EXPECT_LT((points.col(k) - expected).norm(), 5e-5) << k;
    }
  });
}

TEST(Tail, KeepsEachFeathersLength) {
  const Tail tail = light_tail({.variation = 0});
  for (unsigned seed = 0; seed < 60; ++seed) {
    const PosedTail result = posed(tail, test::random_tail_pose(seed), {&flat_ground()});
    const Eigen::ArrayXd lengths = shaft_lengths(result);
    const auto& layers =
        std::get<std::vector<std::int32_t>>(result.joints.find_attribute("layer")->values);
    for (int id = 0; id < lengths.size(); ++id)
      ASSERT_NEAR(lengths[id] / usual_layers(4)[layers[id]].length, 1, 0.005) << "seed " << seed;
  }
}

TEST(Tail, OpensIntoASectorEvenPastItsOuterSpokes) {
  const Tail tail = light_tail({.count = 40, .layers = usual_layers(1), .variation = 0});
  for (const double spread : {0.0, 0.4}) {
    const PosedTail fan = posed(tail, {.fan = 150, .spokes = {{}, {}}, .spread = spread});
    const std::vector<double> angles = tip_angles(fan);
    for (int k = 0; k < 40; ++k) {
      EXPECT_NEAR(angles[k], 150 * (1 + spread) * ((k + 0.3) / 40 - 0.5), 0.3);
      EXPECT_NEAR(tip(fan, k).norm(), 1.11, 0.015);  // The hub's radius, and the length.
    }
  }
}

TEST(Tail, BiasesGathersAndSplitsItsFeathers) {
  const Tail tail = light_tail();
  const auto within = [&](const Controls& controls, double from, double to) {
    return std::ranges::count_if(tip_angles(posed(tail, controls)),
                                 [&](double angle) { return angle > from && angle < to; });
  };
  EXPECT_NEAR(within({.fan = 100, .bias = 0.75}, 25, 51), 50, 3);
  EXPECT_GT(within({.fan = 100, .gathers = {{0.5, 0.3, 0.9}}}, -5, 5), 25);
  EXPECT_LT(within({.fan = 100, .gathers = {{0.5, 0.3, -1}}}, -5, 5), 10);
  const Controls split{.fan = 100, .splits = {{0.2, 0.1}, {0.83, 0.2}}};
  EXPECT_EQ(within(split, -35.5, -26.5) + within(split, 18.6, 37.6), 0);
  EXPECT_NEAR(within(split, -51, -30), 20, 3);
}

TEST(Tail, StaysThinWhenBunchedAndKeepsItsBowWhenOpen) {
  const Tail tail(nullptr, {});
  const Vec3 staff = bounds(posed(tail, {.fan = 0, .bunch = 1}).feathers.positions()).sizes();
  EXPECT_LT(staff.y(), 0.05);  // A hundred bows would stand 1.2 high.
  EXPECT_LT(staff.x(), 0.13);
  const auto top = [&](const std::vector<double>& profile) {
    return posed(tail, {.fan = 240, .bow_profile = profile}).feathers.points.row(1).maxCoeff();
  };
  EXPECT_GT(top({}) - top({0}), 0.01);
}

TEST(Tail, ChangesLittleForASmallChangeOfAnyControl) {
  const Tail tail = light_tail();
  for (unsigned seed = 0; seed < 6; ++seed) {
    Controls c = test::random_tail_pose(seed);
    c.count = 80.5;
    c.bunch *= 0.9;
    const Geometry before = posed(tail, c, {&flat_ground()}).feathers;
    for (double* control : {&c.position.y(), &c.fan, &c.lift, &c.swing, &c.roll, &c.cup, &c.bend,
                            &c.curl, &c.twist, &c.bias, &c.bunch, &c.spread, &c.splits[0].gap,
                            &c.gathers[0].at, &c.spokes[1].curl, &c.sway, &c.bow, &c.robe_hold}) {
      const double was = *control;
      *control += was < 0.99 ? 1e-4 : -1e-4;
      EXPECT_LT(largest_gap(posed(tail, c, {&flat_ground()}).feathers, before), 2e-3)
          << "seed " << seed;
      *control = was;
    }
  }
}

TEST(Tail, GrowsAFeatherInWithoutTheRestJumping) {
  const Tail tail = light_tail();
  Geometry before = posed(tail, {.count = 60}).feathers;
  for (int step = 1; step <= 20; ++step) {
    const Geometry now = posed(tail, {.count = 60 + step / 20.0}).feathers;
    ASSERT_LT(largest_gap(now, before), 0.1);  // It grows by up to 0.075 in a step.
    before = now;
  }
  const PosedTail fewer = posed(light_tail({.count = 100}), {});
  const PosedTail more = posed(light_tail({.count = 101}), {});
  for (int id = 0; id < 100; ++id)
    EXPECT_LT((tip(more, id) - tip(fewer, id)).norm(), 0.09);  // One spacing.
}

TEST(Tail, SwaysWithinItsSilhouette) {
  const Tail tail = light_tail({.count = 30, .layers = usual_layers(1)});
  const std::vector<double> still = tip_angles(posed(tail, {}));
  const std::vector<double> swaying = tip_angles(posed(tail, {.sway = 0.03}, {}, 0.4));
  EXPECT_NEAR(swaying.front(), still.front(), 1e-3);
  EXPECT_NEAR(swaying.back(), still.back(), 1e-3);
  EXPECT_GT((Eigen::ArrayXd::Map(swaying.data(), 30) - Eigen::ArrayXd::Map(still.data(), 30))
                .abs()
                .maxCoeff(),
            1);
}

TEST(Tail, LagsOvershootsAndSettlesWithDynamicSpokes) {
  const Tail tail = light_tail({.count = 1});
  const auto angle = [&](double dynamics, double seconds) {
    Report report;
    return tip_angles(tail.pose(
        [&](double t) {
          return Controls{.swing = 200 * std::clamp(t, 0.0, 0.2), .dynamics = dynamics};
        },
        seconds, {}, report))[0];
  };
  EXPECT_LT(angle(1, 0.2), angle(0, 0.2) - 3);
  EXPECT_GT(angle(1, 0.37), angle(0, 0.37) + 0.5);
  EXPECT_NEAR(angle(1, 1), angle(0, 1), 1e-3);
}

TEST(Tail, GivesTheVelocitiesAndJointAxesOfAKnownMotion) {
  Report report;
  const PosedTail result = light_tail().pose(
      [](double t) {
        return Controls{.position = {2 * t, 0, 0}, .swing = t * 180 / pi};
      },
      0, {}, report);
  const Geometry expected = test::mapped(
      result.feathers, [](const Vec3& x) { return Vec3(Vec3::UnitY().cross(x) + Vec3(2, 0, 0)); });
  EXPECT_LT(largest_gap(point_values(result.feathers, "velocity", 3).cast<double>(),
                        expected.positions()),
            5e-3);
  const Eigen::MatrixXf all_axes = point_values(result.joints, "axes", 9);
  for (const auto& numbers : all_axes.colwise()) {
    const Eigen::Matrix3f axes = numbers.reshaped(3, 3);
    ASSERT_NEAR(axes.determinant(), 1, 1e-4);
    ASSERT_GT(axes(1, 2), 0.9);
  }
}

TEST(Tail, FollowsSpokesPosedByJointsOrByCurves) {
  const Tail tail = light_tail({.count = 9, .layers = usual_layers(1), .variation = 0});
  const SpokeControls jointed{.joints = std::vector(20, Vec3(2, 0, 0))};
  EXPECT_LT(largest_gap(posed(tail, {.spokes = {jointed, jointed, jointed}}).feathers,
                        posed(tail, {.curl = 40, .spokes = {{}, {}, {}}}).feathers),
            1e-5);
  const PosedTail upright = posed(tail, {.lift = 90});
  const double hub = upright.joints.position(0).norm();  // Feathers start where their curves do.
  std::vector<std::vector<Vec3>> lines;
  for (const double angle : {-pi / 3, 0.0, pi / 3}) {
    const Vec3 way(-std::sin(angle), std::cos(angle), 0);
    lines.push_back({hub * way, (hub + 0.3) * way, (hub + 0.8) * way});
  }
  EXPECT_LT(largest_gap(posed(tail, {.guides = test::polylines(lines)}).feathers, upright.feathers),
            0.02);
}

TEST(Tail, TurnsWithItsCurvesWhicheverWayTheyPoint) {
  const Tail tail = light_tail({.count = 9, .layers = usual_layers(1), .variation = 0});
  std::vector<std::vector<Vec3>> lines;
  for (const double x : {0.5, 0.0, -0.5})
    lines.push_back({{0.3 * x, 0.3, 0}, {0.7 * x, 0.7, 0.05}, {1.2 * x, 1.1, 0.2}});
  const Geometry guides = test::polylines(lines);
  const Geometry upright = posed(tail, {.guides = guides}).feathers;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity turn{test::random_similarity(seed).rotation};
    EXPECT_LT(largest_gap(posed(tail, {.guides = test::mapped(guides, turn)}).feathers,
                          test::mapped(upright, turn)),
              1e-3)
        << "seed " << seed;
  }
}

TEST(Tail, DragsOverAMeshAndUnderARobe) {
  const Tail tail = light_tail();
  const auto bumps = [](const Vec3& p) {
    return Vec3(2 * p.x(), 0.03 * std::sin(6 * p.y()) + 0.1 * p.x(), 2 * p.y());
  };
  const Obstacle hills(test::mapped(test::sheet(40), bumps), Vec3::UnitY());
  const Controls dragging{.position = {0, 0.35, 0}, .fan = 35, .lift = -45};
  expect_sound(tail, dragging, {&hills});
  EXPECT_LT(tip(posed(tail, dragging, {&flat_ground()}), 0).y(), 0.04);

  const Geometry robe = test::mapped(test::sheet(10), [](const Vec3& p) {
    return Vec3(0.6 * p.x(), 0.45 + 0.12 * p.y(), 0.3 * p.y() - 0.25);
  });
  const Obstacle cover(robe, -Vec3::UnitY());
  const Controls level{.position = {0, 0.33, 0}, .fan = 35, .lift = 5};
  expect_sound(tail, level, {&flat_ground(), &cover}, &robe);
  Report unaware;
  measure_tail(posed(tail, level).feathers, {}, &robe, nullptr, unaware);
  EXPECT_GT(unaware.figures.back().value, 0);
}

TEST(Tail, CountsTheCrossingsOfAPoseBeyondItsRanges) {
  Report report;
  const PosedTail wound = light_tail().pose(
      [](double) { return Controls{.fan = 360, .cup = 60, .curl = 200}; }, 0, {}, report);
  const Crossings crossings = feather_crossings(wound.feathers);
  EXPECT_GT(crossings.places.cols(), 0);
  measure_tail(wound.feathers, crossings, nullptr, nullptr, report);
  EXPECT_FALSE(report.figures.back().is_within_limit());
}

TEST(Tail, SplitsLongFacesWithoutChangingTheFeather) {
  Geometry square = test::odd_feather(0);
  square.set_attribute(point_attribute("uv", square.points.topRows(2)));
  const Geometry split = Feather(square).mesh;
  EXPECT_LT((point_values(split, "uv", 2) - split.points.topRows(2)).cwiseAbs().maxCoeff(), 1e-6);
  EXPECT_NEAR(vertex_areas(test::fan_triangles(split)).sum(), 0.12, 1e-6);
  EXPECT_TRUE(
      test::is_closed(Feather(to_geometry(clean(test::odd_feather(3)).mesh, "solid", {})).mesh));
}

TEST(Tail, GivesTheSameBytesOnOneThread) {
  const Tail tail = light_tail();
  const Geometry many = posed(tail, test::random_tail_pose(1), {&flat_ground()}).feathers;
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(posed(tail, test::random_tail_pose(1), {&flat_ground()}).feathers.points, many.points);
}

TEST(Tail, NamesBadInput) {
  const Tail tail = light_tail();
  const Geometry lying =
      test::mapped(test::odd_feather(0), [](const Vec3& p) { return Vec3(p.x(), 0, p.y()); });
  EXPECT_THAT([&] { Tail(&lying, {}); }, is_refused("no length"));
  EXPECT_THAT([] { Tail(nullptr, {.count = 1'000'000}); }, is_refused("count", "10000"));
  EXPECT_THAT([&] { posed(tail, {.spokes = {{}}}); }, is_refused("1 spokes"));
  EXPECT_THAT([&] { posed(tail, {.splits = {{1.2, 0.1}}}); }, is_refused("split", "outside"));
  EXPECT_THAT([&] { posed(tail, {.lift = NAN}); }, is_refused("angle"));
  EXPECT_TRUE(posed(tail, {.position = {0, 0.4, 0}, .fan = 0, .lift = -90}, {&flat_ground()})
                  .feathers.points.allFinite());
}

}  // namespace
}  // namespace sinew::tail
