#include "core/tail/tail.h"

#include <tbb/global_control.h>

#include "core/geometry/point_values.h"
#include "core/tail/feather.h"
#include "tests/core/tail/posed_tails.h"
#include "tests/support/checks.h"
#include "tests/support/solids.h"
#include "tests/support/tails.h"

namespace sinew::tail::tail_tests {
namespace {

using std::numbers::pi;
using test::is_refused;
using test::largest_gap;

Eigen::ArrayXd shaft_lengths(const PosedTail& tail) {
  const int each = tail.feathers.point_count() / tail.joints.element_count();
  Eigen::ArrayXd lengths = Eigen::ArrayXd::Zero(tail.joints.element_count());
  for (int id = 0; id < lengths.size(); ++id) {
    for (int p = id * each + 7; p < (id + 1) * each; p += 5)
      lengths[id] += (tail.feathers.position(p) - tail.feathers.position(p - 5)).norm();
  }
  return lengths;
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
  EXPECT_THAT([&] { posed(tail, {.splits = {{1.2, 0.1}}}); }, is_refused("split.at", "0 to 1"));
  EXPECT_THAT([&] { posed(tail, {.lift = NAN}); }, is_refused("lift", "nan"));
  EXPECT_TRUE(posed(tail, {.position = {0, 0.4, 0}, .fan = 0, .lift = -90}, {&flat_ground()})
                  .feathers.points.allFinite());
}

}  // namespace
}  // namespace sinew::tail::tail_tests
