#include <gtest/gtest.h>

#include <cmath>

#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "tests/core/creature/skin/solved_skins.h"
#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {
namespace {

/// Soup with seams, a loose piece through it, a fin, a sliver and an unused point.
Geometry messy_skin() {
  Geometry mesh = merged(triangle_soup(sphere(10, 0.1)), skin_ball(Vec3(0.9, 0.3, 0), 0.3));
  const int first = mesh.point_count();
  const std::array<int, 2> edge = {mesh.element(150)[0], mesh.element(150)[1]};
  Positions points(3, first + 3);
  points << mesh.positions(), 1.3 * mesh.position(edge[0]),
      (mesh.position(edge[0]) + mesh.position(edge[1])) / 2, Vec3(0.1, 0.2, 0.3);
  mesh.set_positions(points);
  mesh.add_element(std::array{edge[0], edge[1], first});
  mesh.add_element(std::array{edge[0], edge[1], first + 1});
  return mesh;
}

TEST(Skin, KeepsItsRestShapeAndMovesRigidlyInAnyUnitsAndPlace) {
  for (const auto& [unit, distance] : {std::pair(1.0, 0.0), {1e-3, 0.0}, {100.0, 1e6}}) {
    const Similarity place{.scale = unit, .translation = Vec3::Constant(distance)};
    const Geometry rest = skin_map(mapped(messy_skin(), place), "bound", [&](const Vec3& p) {
      return place.inverse()(p).y() < -0.8 ? 1 : 0;
    });
    // The ball breaks the skin here and there, and the sheet is open and cuts right through it.
    const Geometry ball = mapped(skin_ball(Vec3::Zero(), 0.95), place);
    const Geometry sheet = mapped(test::sheet(3), place);
    const Skin skin(rest, rest, {{&ball}, {&sheet}}, nullptr, {});
    const double tolerance = 2e-5 * unit;
    EXPECT_LT(largest_gap(solved_skin(skin, {.beneath = {ball.positions(), sheet.positions()}}),
                          rest.positions()),
              tolerance);
    for (const bool is_driven : {true, false}) {
      Similarity motion = random_similarity(3);
      if (!is_driven) motion.scale = 1;
      motion = place * motion * place.inverse();
      const Positions moved = motion.apply(rest.positions());
      const SkinPose pose{
          .driven = is_driven ? moved : Positions(),
          .bound = moved,
          .beneath = {motion.apply(ball.positions()), motion.apply(sheet.positions())}};
      EXPECT_LT(largest_gap(solved_skin(skin, pose), moved), tolerance) << unit << " " << is_driven;
    }
  }
}

TEST(Skin, ShutsSeamsAndPutsBoundPointsOnTheirDriver) {
  const Geometry rest = skin_map(triangle_soup(sphere(10)), "bound",
                                 [](const Vec3& p) { return p.y() > 0.5 ? 1 : 0; });
  const Geometry driver = mapped(
      rest, [](const Vec3& p) { return Vec3(p.x() * (1 + 0.2 * p.y()), 1.3 * p.y(), p.z()); });
  const Positions result =
      solved_skin(Skin(rest, rest, {}, nullptr, {.spread = 0.05}), {.driven = driver.positions()});
  EXPECT_GT(largest_gap(result, driver.positions()), 1e-3);
  for (int a = 0; a < rest.point_count(); ++a) {
    if (rest.position(a).y() > 0.5) {
      ASSERT_EQ(Vec3(result.col(a)), driver.position(a));
    }
    for (int b = 0; b < a; ++b) {
      if (rest.points.col(a) != rest.points.col(b)) continue;
      ASSERT_EQ(Vec3(result.col(a)), Vec3(result.col(b)));
    }
  }
  const Skin wholly_bound(rest, {}, {}, nullptr, {.bound = 1});
  const SkinPose pose{.driven = driver.positions()};
  Report report;
  EXPECT_EQ(largest_gap(solved_skin(wholly_bound, pose), pose.driven), 0);
  EXPECT_EQ(largest_gap(simulated_skin(
                            wholly_bound, [&](double) { return SkinPose(pose); }, 2, report),
                        driver),
            0);
}

TEST(Skin, TurnsTheUsersOwnNormals) {
  Geometry rest = triangle_soup(sphere(6));
  const Positions normals = random_points(rest.point_count(), 1).colwise().normalized();
  rest.set_attribute(point_attribute("normal", normals));
  const Similarity motion = random_similarity(2);
  Report report;
  const Geometry result =
      Skin(rest, {}, {}, nullptr, {}).solve({.driven = motion.apply(rest.positions())}, report);
  EXPECT_LT(
      largest_gap(point_values(result, "normal", 3).cast<double>(), motion.rotation * normals),
      1e-4);
}

TEST(Skin, SpreadsABoundPullAsFarAsStretchCompressAndSlideSay) {
  const Geometry strip =
      skin_map(grid(200, 2, [](double u, double v) { return Vec3(u, 0.02 * v, 0); }), "bound",
               [](const Vec3& p) { return p.x() == 0 ? 1 : 0; });
  for (const auto& [stretch, slide, pull] :
       {std::tuple(1.0, 0.7, -1e-3), {4.0, 0.0, -1e-3}, {1.0, 0.7, 1e-3}}) {
    const SkinOptions options{
        .slide = slide, .stretch = stretch, .bend = 0, .spread = 0.03, .iterations = 150};
    const Positions result = solved_skin(
        Skin(strip, strip, {}, nullptr, options),
        {.driven = strip.positions(), .bound = shifted_points(strip, Vec3(pull, 0, 0))});
    const double stiffness = stretch * (pull > 0 ? options.compress : 1);
    const double decay = std::exp(-0.05 * std::sqrt((1 - slide) / stiffness) / options.spread);
    const int point = 201 + 10;
    EXPECT_NEAR((result(0, point) - strip.position(point).x()) / pull, decay, 0.05 * decay);
  }
}

TEST(Skin, SlidesAlongAPlaneAndRisesWithIt) {
  const Geometry rest = sheet(8);
  const Geometry plane =
      mapped(sheet(2), [](const Vec3& p) { return Vec3(2 * p.x(), -2 * p.y(), -0.02); });
  const auto follows = [&](const SkinOptions& options, double weight, const Vec3& shift) -> Vec3 {
    const Skin skin(rest, {}, {{&plane, weight}}, nullptr, options);
    return solved_skin(skin, {rest.positions(), {}, {}, {shifted_points(plane, shift)}}).col(40);
  };
  EXPECT_NEAR(follows({}, 1, {1e-3, 0, 0}).x(), 0.3e-3, 3e-6);
  EXPECT_NEAR(follows({.slide = 0}, 1, {1e-3, 0, 0}).x(), 1e-3, 1e-5);
  EXPECT_NEAR(follows({.max_slide = 0.005}, 1, {0.2, 0, 0}).x(), 0.2 - 0.7 * 0.01, 1e-4);
  EXPECT_NEAR(follows({}, 1, {0, 0, 1e-3}).z(), 1e-3, 1e-5);
  // With no fat, it does not move until the plane touches it.
  EXPECT_NEAR(follows({}, 0, {0, 0, 1e-3}).z(), 0, 1e-7);
  EXPECT_NEAR(follows({.fat_keep = 0}, 0, {0, 0, 0.05}).z(), 0.03, 1e-5);

  const Skin squeezed(rest, {}, {{&plane}}, nullptr, {.fat_keep = 0.75});
  const SkinPose pressed{
      .driven = rest.positions(), .beneath = {plane.positions()}, .pressure = -90};
  EXPECT_NEAR(solved_skin(squeezed, pressed)(2, 40), -0.25 * 0.02, 1e-6);
  EXPECT_NEAR(point_values(squeezed.fat(), "fat", 1)(0, 40), 0.02, 1e-6);
  EXPECT_EQ(point_values(squeezed.fat(), "connection_count", 1)(0, 40), 1);
}

TEST(Skin, ObeysEachPaintedForceWhereItIsPainted) {
  const Geometry rest = sheet(20);
  const Similarity overturn{Vec3(1, -1, -1).asDiagonal()};
  const Positions driven = overturn.apply(rest.positions());
  // How far the painted side rises, in units of the other side's rise.
  const auto ratio = [&](const char* name, double value, double elsewhere, SkinPose pose,
                         double rise) {
    pose.driven = driven;
    const Geometry maps =
        skin_map(rest, name, [&](const Vec3& p) { return p.x() > 0 ? value : elsewhere; });
    const Positions result = solved_skin(Skin(rest, maps, {}, nullptr, {}), pose);
    EXPECT_NEAR(result(2, 212) * kSkinFatStiffness, rise, 1e-3) << name;
    return result(2, 228) / result(2, 212);
  };
  const Vec3 up = Vec3::UnitZ();
  EXPECT_NEAR(ratio("force", 3, 1, {.force = up}, 1), 3, 1e-3);
  EXPECT_NEAR(ratio("pressure", -2, 1, {.pressure = 1}, -1), -2, 1e-3);
  EXPECT_NEAR(ratio("gravity", 0.5, 1, {.gravity = -up}, -2), 0.5, 1e-3);
  EXPECT_NEAR(ratio("mass", 2, 1, {.force = up}, 1), 2, 1e-3);
  EXPECT_NEAR(ratio("attach", 4, 1, {.force = up}, 1), 0.25, 1e-3);
  EXPECT_NEAR(ratio("bound", 0.5, 0, {.force = up}, 1), 0.5, 1e-3);
}

TEST(Skin, FlattensARippleAsMuchAsBendSays) {
  const Geometry strip = grid(100, 100, [](double u, double v) { return Vec3(u, v, 0); });
  constexpr double kWave = 5 * kSkinTurn;
  const Geometry rippled = mapped(
      strip, [](const Vec3& p) { return Vec3(p.x(), p.y(), 1e-4 * std::cos(kWave * p.x())); });
  const Skin skin(strip, {}, {}, nullptr, {.stretch = 0, .bend = 2, .spread = 0.05});
  EXPECT_NEAR(solved_skin(skin, {rippled.positions()})(2, 50 * 101 + 40) / 1e-4,
              1 / (1 + 2 * std::pow(kWave * 0.05 / 2, 4)), 0.01);
}

TEST(Skin, IsPushedByWhatComesNearLaterAndReportsWhatBreaksThrough) {
  const Geometry rest = sheet(40);
  const Geometry ball = skin_ball(Vec3(3, 0, -2), 0.4);
  const Skin skin(rest, {}, {{&ball}}, nullptr, {});
  const auto raised = [&](double height) {
    return SkinPose{.beneath = {shifted_points(ball, Vec3(-3, 0, 1.6 + height))}};
  };
  const Positions result = solved_skin(skin, raised(0.15));
  EXPECT_GT(least_distance(result, deformed(ball, raised(0.15).beneath[0])), -2e-4);
  EXPECT_GT(result.row(2).maxCoeff(), 0.14);

  Report report;
  std::ignore = skin.solve(raised(0.55), report);
  EXPECT_EQ(report.figures[0].name, "penetration");
  EXPECT_FALSE(report.figures[0].is_within_limit());
  Report hurried;
  std::ignore = Skin(rest, {}, {{&ball}}, nullptr, {.iterations = 1}).solve(raised(0.15), hurried);
  EXPECT_EQ(hurried.figures[1].name, "residual");
  EXPECT_FALSE(hurried.figures[1].is_within_limit());
}

}  // namespace
}  // namespace sinew::test::skin_tests
