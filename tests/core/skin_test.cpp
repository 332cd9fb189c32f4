#include "core/creature/skin.h"

#include <Eigen/SVD>
#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <numbers>

#include "client/formats/formats.h"
#include "client/formats/gltf.h"
#include "core/base/scalar.h"
#include "core/creature/first_setup.h"
#include "core/creature/muscles.h"
#include "core/creature/skin/capsule.h"
#include "core/creature/skin/membrane_kernel.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew {
namespace {

using test::is_refused;
using test::largest_gap;

constexpr double kSkinTurn = 2 * std::numbers::pi;
constexpr double kSkinStep = 1.0 / 96;
constexpr double kSkinFatStiffness = square(kSkinTurn * 10);

Geometry skin_map(Geometry mesh, const char* name, const std::function<double(const Vec3&)>& at) {
  Eigen::RowVectorXd values(mesh.point_count());
  for (int point = 0; point < mesh.point_count(); ++point) values[point] = at(mesh.position(point));
  mesh.set_attribute(point_attribute(name, values));
  return mesh;
}

Positions shifted_points(const Geometry& mesh, const Vec3& shift) {
  return mesh.positions().colwise() + shift;
}

Geometry skin_ball(const Vec3& centre, double radius) {
  return test::mapped(test::sphere(12), [&](const Vec3& p) -> Vec3 { return centre + radius * p; });
}

Positions solved_skin(const Skin& skin, const SkinPose& pose) {
  Report report;
  const Geometry result = skin.solve(pose, report);
  for (const Figure& figure : report.figures) {
    EXPECT_TRUE(figure.is_within_limit()) << figure.name << " " << figure.value;
  }
  return result.positions();
}

Geometry simulated_skin(const Skin& skin, const SkinAnimation& animation, int steps,
                        Report& report) {
  const DynamicSkin dynamic(skin, kSkinStep);
  SkinState state = dynamic.start(animation);
  while (state.step < steps) dynamic.advance(state, animation);
  return dynamic.result(state, animation, steps, report);
}

double least_distance(const Positions& points, const Geometry& solid) {
  const ClosestPointQuery surface(clean(solid).mesh);
  double least = std::numeric_limits<double>::infinity();
  for (const auto& point : points.colwise()) {
    least = std::min(least, surface.closest(point).distance);
  }
  return least;
}

/// Soup with seams, a loose piece through it, a fin, a sliver and an unused point.
Geometry messy_skin() {
  Geometry mesh =
      test::merged(test::triangle_soup(test::sphere(10, 0.1)), skin_ball(Vec3(0.9, 0.3, 0), 0.3));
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
    const Geometry rest = skin_map(test::mapped(messy_skin(), place), "bound", [&](const Vec3& p) {
      return place.inverse()(p).y() < -0.8 ? 1 : 0;
    });
    // The ball breaks the skin here and there, and the sheet is open and cuts right through it.
    const Geometry ball = test::mapped(skin_ball(Vec3::Zero(), 0.95), place);
    const Geometry sheet = test::mapped(test::sheet(3), place);
    const Skin skin(rest, rest, {{&ball}, {&sheet}}, nullptr, {});
    const double tolerance = 2e-5 * unit;
    EXPECT_LT(largest_gap(solved_skin(skin, {.beneath = {ball.positions(), sheet.positions()}}),
                          rest.positions()),
              tolerance);
    for (const bool is_driven : {true, false}) {
      Similarity motion = test::random_similarity(3);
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
  const Geometry rest = skin_map(test::triangle_soup(test::sphere(10)), "bound",
                                 [](const Vec3& p) { return p.y() > 0.5 ? 1 : 0; });
  const Geometry driver = test::mapped(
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

// A unit right triangle's edges are its deformation gradient, whose singular values are pulled to
// the scale.
TEST(Skin, ResistsEachPrincipalStretchOnEverySimdTarget) {
  constexpr int kTriangles = 29;
  constexpr double kScale = 1.2;
  Positions vertices = Positions::Random(3, 3L * kTriangles);
  vertices.leftCols<3>() << 0, kScale, 0, 0, 0, kScale, 0, 0, 0;
  vertices.middleCols<3>(3).setOnes();
  std::vector<membrane::Patches> all(kTriangles / membrane::Patches::kWidth + 1);
  Positions expected(3, vertices.cols());
  for (int t = 0; t < kTriangles; ++t) {
    membrane::Patches& patches = all[t / membrane::Patches::kWidth];
    const int lane = patches.count++;
    patches.along[lane] = patches.across[lane] = 1;
    patches.stiffness[lane] = 2;
    patches.compress[lane] = 0.25;
    for (int k = 0; k < 3; ++k) patches.corners[k][lane] = patches.slots[k][lane] = 3 * t + k;
    const Eigen::Matrix<double, 3, 2> edges =
        vertices.middleCols<2>(3L * t + 1).colwise() - vertices.col(3L * t);
    const Eigen::JacobiSVD<Eigen::Matrix<double, 3, 2>> svd(edges, Eigen::ComputeFullV);
    const Eigen::Vector2d growths = svd.singularValues().unaryExpr([&](double length) {
      return (length < kScale ? 0.25 : 1) * (1 / std::max(length / kScale, 0.3) - 1);
    });
    expected.middleCols<2>(3L * t + 1) =
        2 * edges * svd.matrixV() * growths.asDiagonal() * svd.matrixV().transpose();
    expected.col(3L * t) = -expected.col(3L * t + 1) - expected.col(3L * t + 2);
  }
  test::for_each_simd_target([&] {
    Positions forces = Positions::Zero(3, vertices.cols());
    membrane::add_forces(all, vertices.data(), kScale, forces.data());
    EXPECT_LT(largest_gap(forces, expected), 1e-12);
  });
}

TEST(Skin, RulesOutAnOrganByACapsuleThatHoldsItClosely) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity place = test::random_similarity(seed);
    const Positions cloud = place.apply(Positions::Random(3, 1 + seed * seed));
    const Capsule loose = Capsule::around(cloud);
    for (const auto& point : cloud.colwise()) ASSERT_LT(loose.distance(point), 1e-9) << seed;
    const Capsule spindle =
        Capsule::around(place.apply(Vec3(1, 8, 1).asDiagonal() * test::sphere(12).positions()));
    EXPECT_NEAR(spindle.distance(place(Vec3(3, 0, 0))) / place.scale, 2, 0.05) << seed;
  }
}

TEST(Skin, TurnsTheUsersOwnNormals) {
  Geometry rest = test::triangle_soup(test::sphere(6));
  const Positions normals = test::random_points(rest.point_count(), 1).colwise().normalized();
  rest.set_attribute(point_attribute("normal", normals));
  const Similarity motion = test::random_similarity(2);
  Report report;
  const Geometry result =
      Skin(rest, {}, {}, nullptr, {}).solve({.driven = motion.apply(rest.positions())}, report);
  EXPECT_LT(
      largest_gap(point_values(result, "normal", 3).cast<double>(), motion.rotation * normals),
      1e-4);
}

TEST(Skin, SpreadsABoundPullAsFarAsStretchCompressAndSlideSay) {
  const Geometry strip =
      skin_map(test::grid(200, 2, [](double u, double v) { return Vec3(u, 0.02 * v, 0); }), "bound",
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
  const Geometry rest = test::sheet(8);
  const Geometry plane = test::mapped(
      test::sheet(2), [](const Vec3& p) { return Vec3(2 * p.x(), -2 * p.y(), -0.02); });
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
  const Geometry rest = test::sheet(20);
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
  const Geometry strip = test::grid(100, 100, [](double u, double v) { return Vec3(u, v, 0); });
  constexpr double kWave = 5 * kSkinTurn;
  const Geometry rippled = test::mapped(
      strip, [](const Vec3& p) { return Vec3(p.x(), p.y(), 1e-4 * std::cos(kWave * p.x())); });
  const Skin skin(strip, {}, {}, nullptr, {.stretch = 0, .bend = 2, .spread = 0.05});
  EXPECT_NEAR(solved_skin(skin, {rippled.positions()})(2, 50 * 101 + 40) / 1e-4,
              1 / (1 + 2 * std::pow(kWave * 0.05 / 2, 4)), 0.01);
}

TEST(Skin, IsPushedByWhatComesNearLaterAndReportsWhatBreaksThrough) {
  const Geometry rest = test::sheet(40);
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

TEST(DynamicSkin, RingsAsMassAndDampingSay) {
  const Geometry rest = test::sheet(2);
  constexpr double kSeconds = 1e-4;  // So short that implicit Euler damps next to nothing.
  const DynamicSkin skin(Skin(rest, {}, {}, nullptr, {.mass = 4, .damping = 0.2}), kSeconds);
  const SkinAnimation released = [](double step) {
    return SkinPose{.pressure = step > 0 ? 0. : 9};
  };
  SkinState state = skin.start(released);
  Report report;
  const double first = skin.result(state, released, 0, report).position(4).z();
  const double damped = std::sqrt(1 - square(0.2));
  const double period = kSkinTurn / (std::sqrt(kSkinFatStiffness / 4) * damped);
  while (state.step < std::lround(period / kSeconds)) skin.advance(state, released);
  const Geometry last = skin.result(state, released, static_cast<double>(state.step), report);
  EXPECT_NEAR(last.position(4).z() / first, std::exp(-kSkinTurn * 0.2 / damped), 0.005);
}

TEST(DynamicSkin, DoesNotTrailAtAConstantSpeed) {
  const Geometry rest = test::sphere(6);
  const Vec3 velocity(9, 2, 0);
  const SkinAnimation glide = [&](double step) {
    return SkinPose{shifted_points(rest, velocity * step * kSkinStep)};
  };
  const DynamicSkin skin(Skin(rest, {}, {}, nullptr, {}), kSkinStep);
  SkinState state = skin.start(glide);
  while (state.step < 5) skin.advance(state, glide);
  Report report;
  const Geometry result = skin.result(state, glide, 5.5, report);
  EXPECT_LT(largest_gap(result.positions(), glide(5.5).driven), 1e-5);
  EXPECT_LT((point_values(result, "velocity", 3).col(20).cast<double>() - velocity).norm(), 1e-4);
}

class SkinOverABall : public testing::Test {
 protected:
  [[nodiscard]] SkinPose swollen(double share) const {
    return {
        .driven = rest_.positions(),
        .beneath = {Vec3(1 + 0.2 * share, 1, 1 - 0.1 * share).asDiagonal() * ball_.positions()}};
  }

  Geometry rest_ = test::sphere(24);
  Geometry ball_ = skin_ball(Vec3(0.3, 0, 0), 0.65);
  Skin skin_{rest_, {}, {{&ball_}}, nullptr, {}};
};

TEST_F(SkinOverABall, SettlesOnTheStaticResultWithNothingSunk) {
  const SkinAnimation animation = [&](double step) { return swollen(std::min(step / 10, 1.0)); };
  Report report;
  const Positions settled = simulated_skin(skin_, animation, 192, report).positions();
  const Skin converged(rest_, {}, {{&ball_}}, nullptr, {.iterations = 200});
  EXPECT_LT(largest_gap(settled, solved_skin(converged, swollen(1))), 2e-4);
  EXPECT_GT(least_distance(settled, deformed(ball_, swollen(1).beneath[0])), 0);
  EXPECT_GT(settled.row(0).maxCoeff(), 1.15);
}

TEST_F(SkinOverABall, ResumesBitForBitOnAnyThreadCount) {
  int poses = 0;
  const SkinAnimation animation = [&](double step) {
    ++poses;
    return swollen(step / 8);
  };
  const DynamicSkin first(skin_, kSkinStep);
  SkinState state = first.start(animation);
  while (state.step < 4) first.advance(state, animation);
  SkinState copy = state;
  poses = 0;
  tbb::task_arena(8).execute([&] {
    while (state.step < 8) first.advance(state, animation);
  });
  EXPECT_EQ(poses, 4);
  const Positions alone = solved_skin(skin_, swollen(1));
  tbb::task_arena(1).execute([&] {
    const Skin again(rest_, {}, {{&ball_}}, nullptr, {});
    const DynamicSkin second(again, kSkinStep);
    while (copy.step < 8) second.advance(copy, animation);
    EXPECT_TRUE(solved_skin(again, swollen(1)) == alone);
  });
  EXPECT_TRUE(copy.numbers == state.numbers);
}

TEST_F(SkinOverABall, SurvivesATeleportAndACollapse) {
  for (const Similarity& jump :
       {Similarity{Vec3(1, -1, -1).asDiagonal(), 1, Vec3(1000, 0, 0)}, Similarity{.scale = 0}}) {
    const SkinAnimation animation = [&](double step) {
      const Similarity motion = step < 2 ? Similarity() : jump;
      return SkinPose{.driven = motion.apply(rest_.positions()),
                      .beneath = {motion.apply(ball_.positions())}};
    };
    Report report;
    const Geometry result = simulated_skin(skin_, animation, 4, report);
    // It starts afresh, so nothing of the jump is left in it.
    EXPECT_LT(largest_gap(result.positions(), animation(4).driven), 1e-4);
    EXPECT_LT(point_values(result, "velocity", 3).cwiseAbs().maxCoeff(), 0.01);
  }
}

TEST_F(SkinOverABall, RefusesBadInput) {
  const auto bind = [&](const Geometry& maps, const SkinOptions& options) {
    return [=, this] { const Skin skin(rest_, maps, {}, nullptr, options); };
  };
  EXPECT_THAT(bind(skin_map(ball_, "slide", [](const Vec3&) { return 0.5; }), {}),
              is_refused("slide", "325 values", "1225 points"));
  EXPECT_THAT(bind(skin_map(rest_, "mass", [](const Vec3&) { return std::nan(""); }), {}),
              is_refused("mass", "point 0"));
  EXPECT_THAT(bind({}, {.slide = 1}), is_refused("slide", "0.95"));
  EXPECT_THAT(bind({}, {.iterations = 0}), is_refused("iterations"));

  const auto solve = [&](const SkinPose& pose) { return [=, this] { solved_skin(skin_, pose); }; };
  EXPECT_THAT(solve({}), is_refused("beneath"));
  EXPECT_THAT(solve({.beneath = {rest_.positions()}}), is_refused("325", "1225"));
  EXPECT_THAT(solve({ball_.positions(), {}, {}, {ball_.positions()}}), is_refused("driver"));
  EXPECT_THAT(solve(swollen(std::nan(""))), is_refused("not finite"));
  EXPECT_THAT([&] { DynamicSkin(skin_, 0); }, is_refused("substep"));
  SkinState foreign{0, {1, 2, 3}};
  EXPECT_THAT([&] { DynamicSkin(skin_, kSkinStep).advance(foreign, {}); }, is_refused("state"));

  std::stop_source source;
  source.request_stop();
  Report report;
  EXPECT_THROW(std::ignore = skin_.solve(swollen(0), report, source.get_token()), Cancelled);
}

/// A character under its proposed set-up.
struct FleshedCharacter {
  explicit FleshedCharacter(const std::string& file)
      : character(formats::read_character(test::data("bodies/" + file), "", warnings)) {}

  [[nodiscard]] SkinPose pose(double seconds) const {
    SkinPose result{.joints = joint_motions(character, seconds)};
    result.driven = skinned_positions(character, result.joints, seconds);
    Report ignored;
    result.beneath = {muscle_mesh(muscles.pose(motion, {seconds}, ignored)).positions(),
                      carried_by_joints(character, setup.bones, seconds).positions()};
    return result;
  }

  formats::Warnings warnings;
  Report report;
  Character character;
  FirstSetup setup = propose_setup(character, report);
  Muscles muscles{setup.muscles};
  AttachmentMotion motion = skeleton_motion(setup.muscles, character);
  Geometry relaxed = muscle_mesh(muscles.rest());
  Skin skin{character.mesh, setup.maps, {{&relaxed}, {&setup.bones}}, &character, {}};
  double size = bounds(character.mesh.positions()).sizes().maxCoeff();
};

using SkinOfBodies = test::WithData;

TEST_F(SkinOfBodies, FollowsASkeletonThatIsMovedScaledOrCollapsed) {
  for (const char* file : {"CesiumMan.glb", "Fox.glb"}) {
    const FleshedCharacter body(file);
    for (const Similarity& motion :
         {Similarity(), test::random_similarity(5), Similarity{.scale = 0}}) {
      Eigen::Affine3d joint(motion.scale * motion.rotation);
      joint.translation() = motion.translation;
      const SkinPose pose{.driven = motion.apply(body.character.mesh.positions()),
                          .joints = JointMotions(body.character.joints.size(), joint),
                          .beneath = {motion.apply(body.relaxed.positions()),
                                      motion.apply(body.setup.bones.positions())}};
      EXPECT_LT(largest_gap(solved_skin(body.skin, pose), pose.driven), 1e-5 * body.size) << file;
    }
    for (const double share : {0.1, 0.4, 0.7}) {
      const SkinPose pose = body.pose(share * body.character.duration());
      EXPECT_LT(largest_gap(solved_skin(body.skin, pose), pose.driven), 0.04 * body.size) << file;
    }
  }
}

TEST_F(SkinOfBodies, DoesNotPopAsTheElbowCloses) {
  const FleshedCharacter body("makehuman/elbow_flex.glb");
  // Measured from plain skinning, or the hand's own speed would hide a pop.
  std::vector<Positions> offsets(13);
  for (int k = 0; k < std::ssize(offsets); ++k) {
    const SkinPose pose = body.pose(0.6 + k / 48.0);
    offsets[k] = solved_skin(body.skin, pose) - pose.driven;
  }
  const auto largest_step = [&](int stride) {
    double largest = 0;
    for (int k = stride; k < std::ssize(offsets); ++k) {
      largest = std::max(largest, largest_gap(offsets[k], offsets[k - stride]));
    }
    return largest;
  };
  EXPECT_LT(largest_step(1) / largest_step(2), 0.65);
}

double right_arm_length(const Character& character) {
  const auto place = [&](const char* name) -> Vec3 {
    return character.joints[character.joint_index(name)].bind.translation();
  };
  return (place("upperarm01.R") - place("lowerarm01.R")).norm() +
         (place("lowerarm01.R") - place("wrist.R")).norm();
}

/// The furthest that the dynamic skin is from the static one, over the whole clip at that speed.
double largest_solver_gap(const FleshedCharacter& body, double speed, int steps_between_looks) {
  const SkinAnimation animation = [&](double step) { return body.pose(speed * step * kSkinStep); };
  const DynamicSkin dynamic(body.skin, kSkinStep);
  SkinState state = dynamic.start(animation);
  double largest = 0;
  for (double step = 0; speed * step * kSkinStep < body.character.duration();) {
    for (int k = 0; k < steps_between_looks; ++k) dynamic.advance(state, animation);
    step = static_cast<double>(state.step);
    Report report;
    const Positions moving = dynamic.result(state, animation, step, report).positions();
    EXPECT_TRUE(moving.allFinite());
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    largest = std::max(largest, largest_gap(moving, solved_skin(body.skin, animation(step))));
  }
  return largest;
}

TEST_F(SkinOfBodies, AgreesBetweenItsSolversOnSlowMotion) {
  const FleshedCharacter body("makehuman/elbow_flex.glb");
  const double arm = right_arm_length(body.character);
  const double gap = largest_solver_gap(body, 1, 2 * kUsualSubsteps);
  fmt::print("Static against dynamic: {:.1f} mm, or {:.2f}% of a {:.0f} mm arm\n", 1000 * gap,
             100 * gap / arm, 1000 * arm);
  EXPECT_LT(gap, 0.01 * arm);
}

TEST_F(SkinOfBodies, StaysOnTheArmAtTenTimesTheSpeed) {
  const FleshedCharacter body("makehuman/elbow_flex.glb");
  const double share = largest_solver_gap(body, 10, 2) / right_arm_length(body.character);
  fmt::print("Static against dynamic at ten times the speed: {:.1f}% of the arm\n", 100 * share);
  // About the arm's radius.
  EXPECT_LT(share, 0.1);
}

/// A tube up Z, each ring `margin` outside the convex outline of the points near its height.
Geometry sleeve_around(const Positions& points, double bottom, double top, double margin) {
  constexpr int kSides = 40;
  constexpr int kRings = 70;
  return test::grid(kSides, kRings, [&](double u, double v) -> Vec3 {
    const double height = std::lerp(bottom, top, v);
    const Vec3 outward(std::cos(kSkinTurn * u), std::sin(kSkinTurn * u), 0);
    Eigen::AlignedBox3d slice;
    for (const auto& point : points.colwise()) {
      if (std::abs(point.z() - height) < 3 * margin) slice.extend(Vec3(point));
    }
    const Vec3 centre(slice.center().x(), slice.center().y(), height);
    double radius = 0;
    for (const auto& point : points.colwise()) {
      if (std::abs(point.z() - height) > 3 * margin) continue;
      radius = std::max(radius, outward.dot(point - centre));
    }
    return centre + (radius + margin) * outward;
  });
}

TEST_F(SkinOfBodies, CoversRealBonesAndMusclesAsTheyBendAndSwell) {
  std::vector<Geometry> parts;
  Geometry all{.kind = Kind::kMesh};
  for (const std::string name :
       {"bone_humerus", "bone_radius", "bone_ulna", "anconeus", "biceps_long", "biceps_short",
        "brachialis", "brachioradialis", "triceps_lateral", "triceps_long", "triceps_medial"}) {
    formats::Warnings warnings;
    parts.push_back(formats::read_geometry(test::data("bodies/arm_anatomy/" + name + ".obj"),
                                           Kind::kMesh, warnings));
    all = test::merged(all, parts.back());
  }
  // In millimetres. The bones turn rigidly about the elbow, and the muscles bend across it.
  const Vec3 elbow(-212, -68, 1040);
  const SkinAnimation animation = [&](double step) {
    const double effort = 1 - fade_out(step / 24);
    SkinPose pose;
    for (int part = 0; part < std::ssize(parts); ++part) {
      Positions& points = pose.beneath.emplace_back(parts[part].positions());
      for (auto point : points.colwise()) {
        const double below = part > 2 ? fade_out((point.z() - 1000) / 80) : std::min(part, 1);
        if (part == 4 || part == 5) {
          point.y() -= 12 * effort * fade_out(std::abs(point.z() - 1160) / 90);
        }
        point = elbow + Eigen::AngleAxisd(-0.8 * effort * below, Vec3::UnitX()) * (point - elbow);
      }
    }
    return pose;
  };
  const Geometry sleeve = sleeve_around(all.positions(), 840, 1260, 4);
  std::vector<Beneath> beneath;
  beneath.reserve(parts.size());
  for (const Geometry& part : parts) beneath.push_back({&part});
  const Skin skin(sleeve, {}, beneath, nullptr, {});

  Report report;
  const SkinPose bent = animation(24);
  for (const Positions& result :
       {solved_skin(skin, bent), simulated_skin(skin, animation, 24, report).positions()}) {
    EXPECT_GT(largest_gap(result, sleeve.positions()), 140);
    // Nothing pokes through, not even between the skin's points.
    const ClosestPointQuery surface(clean(deformed(sleeve, result)).mesh);
    for (int part = 0; part < std::ssize(parts); ++part) {
      double furthest_out = -1;
      for (int point = 0; point < parts[part].point_count(); ++point) {
        if (std::abs(parts[part].position(point).z() - 1050) > 190) continue;
        furthest_out =
            std::max(furthest_out, surface.closest(bent.beneath[part].col(point)).distance);
      }
      EXPECT_LT(furthest_out, 0) << parts[part].source;
    }
  }
}

}  // namespace
}  // namespace sinew
