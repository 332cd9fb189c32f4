#include <cmath>
#include <numbers>
#include <set>

#include "core/creature/muscles.h"
#include "core/creature/tessellation.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew {
namespace {

using Eigen::Affine3d;
using test::is_refused;
constexpr double kHalfTurn = std::numbers::pi;

/// The textbook recursion, which shares nothing with the product's.
double textbook_basis(const std::vector<double>& knots, int i, int order, double t) {
  if (t < knots[i] || t >= knots[i + order]) return 0;
  if (order == 1) return 1;
  const auto ratio = [](double a, double b) { return b > 0 ? a / b : 0; };
  return ratio(t - knots[i], knots[i + order - 1] - knots[i]) *
             textbook_basis(knots, i, order - 1, t) +
         ratio(knots[i + order] - t, knots[i + order] - knots[i + 1]) *
             textbook_basis(knots, i + 1, order - 1, t);
}

Vec3 textbook_point(const NurbsSurface& surface, double u, double v) {
  u = std::min(u, std::nextafter(surface.u_knots[surface.u_count()], -1e9));
  v = std::min(v, std::nextafter(surface.v_knots[surface.v_count()], -1e9));
  Vec3 sum = Vec3::Zero();
  double total = 0;
  for (int j = 0; j < surface.v_count(); ++j) {
    const double row = textbook_basis(surface.v_knots, j, surface.v_order, v);
    for (int i = 0; row > 0 && i < surface.u_count(); ++i) {
      const Eigen::Vector4d point = surface.points.col(j * surface.u_count() + i);
      const double weight =
          row * textbook_basis(surface.u_knots, i, surface.u_order, u) * point.w();
      sum += weight * point.head<3>();
      total += weight;
    }
  }
  return sum / total;
}

/// By the divergence theorem, with three Gauss points on each of 24 by 24 cells.
double textbook_volume(const Nurbs& nurbs) {
  std::vector<std::pair<double, double>> nodes;
  for (int cell = 0; cell < 24; ++cell) {
    for (const int k : {-1, 0, 1})
      nodes.emplace_back((cell + 0.5 + k * std::sqrt(0.15)) / 24, (k == 0 ? 8.0 : 5.0) / 18 / 24);
  }
  const auto at = [&](double u, double v) { return textbook_point(nurbs.surfaces[0], u, v); };
  constexpr double kStep = 1e-6;
  double volume = 0;
  for (const auto& [u, du] : nodes) {
    for (const auto& [v, dv] : nodes) {
      const Vec3 normal =
          (at(u + kStep, v) - at(u - kStep, v)).cross(at(u, v + kStep) - at(u, v - kStep));
      volume += du * dv * at(u, v).dot(normal) / (12 * kStep * kStep);
    }
  }
  return volume;
}

double enclosed_volume(const Geometry& mesh) {
  double volume = 0;
  for (int face = 0; face < mesh.element_count(); ++face) {
    const auto loop = mesh.element(face);
    for (std::size_t k = 2; k < loop.size(); ++k)
      volume +=
          mesh.position(loop[0]).dot(mesh.position(loop[k - 1]).cross(mesh.position(loop[k]))) / 6;
  }
  return volume;
}

Positions control_points(const Nurbs& nurbs) { return nurbs.surfaces.at(0).points.topRows(3); }

Vec3 belly_centre(const Nurbs& nurbs) {
  return (textbook_point(nurbs.surfaces[0], 0.5, 0) + textbook_point(nurbs.surfaces[0], 0.5, 0.5)) /
         2;
}

double belly_radius(const Nurbs& nurbs, double v = 0) {
  return (textbook_point(nurbs.surfaces[0], 0.5, v) - belly_centre(nurbs)).norm();
}

/// One unit along x.
Muscle straight_muscle() { return {.name = "biceps", .path = {{{0, 0, 0}}, {{1, 0, 0}}}}; }

/// The same span, with every shape attribute in use.
Muscle sculpted_muscle() {
  return {.name = "triceps",
          .path = {{{0, 0, 0}}, {{0.5, 0.05, 0.02}}, {{1, 0, 0}}},
          .radius = 0.09,
          .up_radius = 0.06,
          .up = Vec3(0, 1, 1),
          .belly = 0.4,
          .insertion_tendon = 0.2,
          .lift = 0.02,
          .twist = 40,
          .profile = {1, 1.1, 0.8}};
}

Affine3d shift_by(double x, double y = 0, double z = 0) {
  return Affine3d(Eigen::Translation3d(x, y, z));
}

Affine3d turn_about(const Vec3& pivot, double angle, const Vec3& axis = Vec3::UnitZ()) {
  return Eigen::Translation3d(pivot) * Eigen::AngleAxisd(angle, axis) *
         Eigen::Translation3d(-pivot);
}

AttachmentMotion held(const std::vector<Affine3d>& maps) {
  return [=](double) { return maps; };
}

Nurbs posed_muscle(const Muscle& muscle, const AttachmentMotion& motion,
                   const MuscleScene& scene = {.seconds = 1}) {
  Report report;
  return Muscles({muscle}).pose(motion, scene, report);
}

/// The largest move of a control point in one of `steps` over the first second.
double largest_muscle_step(const std::function<Nurbs(double)>& pose, int steps) {
  double largest = 0;
  Positions last = control_points(pose(0));
  for (int step = 1; step <= steps; ++step) {
    const Positions next = control_points(pose(1.0 * step / steps));
    EXPECT_TRUE(next.allFinite());
    largest = std::max(largest, test::largest_gap(std::exchange(last, next), next));
  }
  return largest;
}

/// A pop would not shrink with the step.
void expect_no_pop(const std::function<Nurbs(double)>& pose) {
  EXPECT_LT(largest_muscle_step(pose, 1000), 0.65 * largest_muscle_step(pose, 500));
}

Affine3d unmoved() { return Affine3d::Identity(); }

TEST(Muscles, RestIsUnchangedAndAsWideAsAsked) {
  Muscle muscle = sculpted_muscle();
  muscle.jiggle = 1;
  EXPECT_EQ(control_points(posed_muscle(muscle, held({unmoved(), unmoved(), unmoved()}))),
            control_points(Muscles({muscle}).rest()));

  muscle = straight_muscle();
  muscle.radius = 0.2;
  muscle.up_radius = 0.05;
  muscle.up = Vec3(3, 0, 2);
  const Positions points = muscle_mesh(Muscles({muscle}).rest()).positions();
  EXPECT_TRUE(points.rowwise().maxCoeff().isApprox(Vec3(1, 0.2, 0.05), 1e-6));
}

TEST(Muscles, FollowAnySimilarityOfTheScene) {
  Muscle muscle = sculpted_muscle();
  muscle.jiggle = 1;
  const auto flexing = [](const Affine3d& scene) {
    return [=](double t) {
      return std::vector{scene, scene * shift_by(0, 0.1 * t * t),
                         scene * turn_about({0.5, 0, 0}, t)};
    };
  };
  const Positions plain = control_points(posed_muscle(muscle, flexing(unmoved())));
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Similarity move = test::random_similarity(seed);
    Affine3d scene(move.scale * move.rotation);
    scene.translation() = move.translation;
    EXPECT_LT(
        test::largest_gap(control_points(posed_muscle(muscle, flexing(scene))), move.apply(plain)),
        1e-9)
        << "seed " << seed;
  }
}

TEST(Muscles, KeepTheirVolumeStretchedBentAndTense) {
  Muscle muscle = sculpted_muscle();
  const Nurbs rest = Muscles({muscle}).rest();
  const double volume = textbook_volume(rest);
  const double mesh_volume = enclosed_volume(muscle_mesh(rest));
  // Sixteen sides hold 97.4% of a circle.
  EXPECT_NEAR(mesh_volume / volume, 0.97, 0.01);
  for (const double length : {0.6, 1.0, 1.4}) {
    for (const double bend : {0.0, kHalfTurn / 2}) {
      for (const double activation : {0.0, 1.0}) {
        SCOPED_TRACE(testing::Message() << length << " " << bend << " " << activation);
        muscle.activation = activation;
        const Affine3d end = turn_about({length / 2, 0, 0}, bend) * shift_by(length - 1);
        Report report;
        const Nurbs posed =
            Muscles({muscle}).pose(held({unmoved(), shift_by((length - 1) / 2), end}), {}, report);
        EXPECT_NEAR(textbook_volume(posed) / volume, 1, 1e-6);
        EXPECT_NEAR(enclosed_volume(muscle_mesh(posed)) / mesh_volume, 1, 0.005);
        EXPECT_NEAR(enclosed_volume(tessellate(posed)) / volume, 1, 0.015);
        EXPECT_LT(report.figures.at(0).value, 1e-12);
      }
    }
  }
}

TEST(Muscles, ACylinderThickensByTheRootOfItsShortening) {
  Muscle muscle = straight_muscle();
  muscle.tendon_radius = 1;
  muscle.origin_tendon = muscle.insertion_tendon = 0;
  for (const double length : {0.6, 1.4}) {
    const AttachmentMotion motion = held({unmoved(), shift_by(length - 1)});
    muscle.volume_preservation = 1;
    EXPECT_NEAR(belly_radius(posed_muscle(muscle, motion)), 0.12 / std::sqrt(length), 1e-9);
    muscle.volume_preservation = 0;
    EXPECT_NEAR(belly_radius(posed_muscle(muscle, motion)), 0.12, 1e-9);
  }
}

TEST(Muscles, ShortenInTheBellyAndNotInTheTendons) {
  Muscle muscle = straight_muscle();
  muscle.origin_tendon = muscle.insertion_tendon = 0.25;
  const Nurbs posed = posed_muscle(muscle, held({unmoved(), shift_by(-0.2)}));
  const auto along = [](const Nurbs& nurbs, double u) {
    return textbook_point(nurbs.surfaces[0], u, 0).x();
  };
  const Nurbs rest = Muscles({muscle}).rest();
  EXPECT_NEAR(along(posed, 0.15), along(rest, 0.15), 1e-9);
  EXPECT_NEAR(along(posed, 0.85), along(rest, 0.85) - 0.2, 1e-9);
}

TEST(Muscles, ALiftedBellySwellsAwayFromItsCurve) {
  Muscle muscle = straight_muscle();
  muscle.up = Vec3::UnitY();
  muscle.lift = 0.12;
  const Nurbs posed = posed_muscle(muscle, held({unmoved(), shift_by(-0.3)}));
  EXPECT_GT(belly_radius(posed), 0.14);
  EXPECT_NEAR(belly_centre(posed).y(), belly_radius(posed), 0.002);
}

TEST(Muscles, TensingRaisesTheBellyBetweenFixedEnds) {
  Muscle muscle = straight_muscle();
  double radius = 0;
  for (int step = 0; step <= 10; ++step) {
    muscle.activation = step / 10.0;
    const Nurbs posed = posed_muscle(muscle, held({unmoved(), unmoved()}));
    EXPECT_LT(textbook_point(posed.surfaces[0], 0, 0.3).norm(), 1e-9);
    EXPECT_LT((textbook_point(posed.surfaces[0], 1, 0.3) - Vec3::UnitX()).norm(), 1e-9);
    EXPECT_GT(belly_radius(posed), radius);
    radius = belly_radius(posed);
  }
  EXPECT_GT(radius, 1.05 * 0.12);
}

TEST(Muscles, TenseAheadOfTheMotionButNotAtTheStart) {
  const AttachmentMotion motion = [](double t) {
    return std::vector{unmoved(), shift_by(-std::clamp(t - 1, 0.0, 0.3))};
  };
  Muscle slack = straight_muscle();
  slack.gain = 0;
  const auto rise = [&](double seconds, double start = 0) {
    return belly_radius(posed_muscle(straight_muscle(), motion, {seconds, start})) /
               belly_radius(posed_muscle(slack, motion, {seconds, start})) -
           1;
  };
  EXPECT_EQ(rise(0.879), 0);
  EXPECT_GT(rise(0.9), 0);
  EXPECT_GT(rise(0.99), 0.03);
  EXPECT_EQ(rise(2), 0);
  EXPECT_EQ(rise(1.1, 1.1), 0);
  EXPECT_EQ(rise(1.05, 1.1), 0);
  EXPECT_GT(rise(1.2, 1.1), 0.03);
}

TEST(Muscles, SampleTheMotionSparinglyOnAGrid) {
  std::multiset<double> times;
  const AttachmentMotion motion = [&](double t) {
    times.insert(t);
    return std::vector(4, unmoved());
  };
  Muscle muscle = straight_muscle();
  Report report;
  std::ignore = Muscles({muscle, muscle}).pose(motion, {.seconds = 1}, report);
  EXPECT_LE(times.size(), 10U);
  for (const double t : times) EXPECT_NEAR(24 * t, std::round(24 * t), 1e-9);
  times.clear();
  muscle.gain = 0;
  std::ignore = Muscles({muscle, muscle}).pose(motion, {.seconds = 1}, report);
  EXPECT_EQ(times.size(), 1U);
}

double jiggle_offset(const std::function<double(double)>& height, double t) {
  Muscle muscle = straight_muscle();
  muscle.jiggle = 1;
  const auto motion = [&](double time) { return std::vector(2, shift_by(0, height(time))); };
  return belly_centre(posed_muscle(muscle, motion, {t})).y() - height(t);
}

TEST(Muscles, JiggleRingsAsADampedSpring) {
  const auto kicked = [](double t) { return 0.05 * std::max(0.0, t - 1); };
  std::vector<std::pair<double, double>> troughs;
  const auto at = [&](int ms) { return jiggle_offset(kicked, 1 + ms / 1000.0); };
  for (int ms = 25; ms < 300; ++ms) {
    if (at(ms) < at(ms - 1) && at(ms) <= at(ms + 1)) troughs.emplace_back(ms / 1000.0, at(ms));
  }
  ASSERT_EQ(troughs.size(), 2U);
  const double period = 1 / (6 * std::sqrt(1 - 0.3 * 0.3));
  EXPECT_NEAR((troughs[1].first - troughs[0].first) / period, 1, 0.03);
  EXPECT_NEAR(troughs[1].second / troughs[0].second / std::exp(-0.3 * 12 * kHalfTurn * period), 1,
              0.03);
  for (const double t : {0.0, 0.1, 1.0})
    EXPECT_NEAR(jiggle_offset([](double s) { return 7 * s; }, t), 0, 1e-9);
}

TEST(Muscles, JiggleAgreesWithASteppedSpring) {
  const auto height = [](double t) { return 0.02 * std::pow(std::sin(4 * t), 4); };
  constexpr double kStep = 1e-4;
  constexpr double kFrequency = 12 * kHalfTurn;
  double offset = 0;
  double speed = 0;
  double peak = 0;
  double worst = 0;
  for (int step = 0; step < 15000; ++step) {
    const double t = step * kStep;
    if (step % 100 == 0) worst = std::max(worst, std::abs(jiggle_offset(height, t) - offset));
    const double push = (height(t + kStep) - 2 * height(t) + height(t - kStep)) / (kStep * kStep);
    speed -= kStep * (push + 0.6 * kFrequency * speed + kFrequency * kFrequency * offset);
    offset += kStep * speed;
    peak = std::max(peak, std::abs(offset));
  }
  EXPECT_LT(worst, 0.1 * peak);
}

TEST(Muscles, NeverPopThroughWholeTurns) {
  Muscle muscle = sculpted_muscle();
  muscle.jiggle = 1;
  for (const Vec3& axis : {Vec3(1, 0, 0), Vec3(0, 0, 1), Vec3(0.6, 0.8, 0)}) {
    const AttachmentMotion motion = [&](double t) {
      return std::vector{unmoved(), unmoved(), turn_about({0.9, 0, 0}, 2 * kHalfTurn * t, axis)};
    };
    expect_no_pop([&](double t) { return posed_muscle(muscle, motion, {t}); });
  }
}

TEST(Muscles, SurviveCollapsesTeleportsAndSpeed) {
  Muscle muscle = sculpted_muscle();
  muscle.jiggle = 1;
  Muscle point = muscle;
  for (MuscleAttachment& attachment : point.path) attachment.position.setZero();
  Muscle repeated = muscle;
  repeated.path[1] = repeated.path[0];
  const Affine3d nothing(Eigen::Scaling(0.0));
  const Affine3d flat(Eigen::Scaling(0.0, 1.0, 1.0));
  const std::vector<AttachmentMotion> motions = {
      held({nothing, nothing, nothing}),
      held({unmoved(), unmoved(), nothing}),
      held({flat, flat, flat}),
      held({unmoved(), shift_by(-0.5, -0.05, -0.02), shift_by(-1)}),
      [](double t) { return std::vector(3, shift_by(t < 0.95 ? 1e6 : 0)); },
      [](double t) {
        return std::vector{unmoved(), unmoved(), turn_about({0.5, 0, 0}, 60 * t)};
      }};
  for (const Muscle& subject : {muscle, point, repeated}) {
    for (const AttachmentMotion& motion : motions) {
      Report report;
      const Geometry mesh = muscle_mesh(Muscles({subject}).pose(motion, {.seconds = 1}, report));
      EXPECT_LT(mesh.positions().cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), 1.5);
      for (const float x : std::get<0>(mesh.find_attribute("normal")->values))
        ASSERT_TRUE(std::isfinite(x));
      EXPECT_TRUE(std::isfinite(report.figures.at(0).value));
    }
  }
}

TEST(Muscles, FailOnLostVolumeAndNarrowInsteadOfFolding) {
  Report crushed;
  std::ignore = Muscles({straight_muscle()}).pose(held({unmoved(), shift_by(-0.95)}), {}, crushed);
  EXPECT_FALSE(crushed.figures.at(0).is_within_limit());
  EXPECT_THAT(crushed.warnings, testing::ElementsAre(testing::HasSubstr("biceps")));
  for (const double angle : {0.5, 2.8}) {
    Report report;
    const Muscles muscles({sculpted_muscle()});
    const Geometry bent = muscle_mesh(
        muscles.pose(held({unmoved(), unmoved(), turn_about({0.5, 0, 0}, angle)}), {}, report));
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    EXPECT_NEAR(enclosed_volume(bent) / enclosed_volume(muscle_mesh(muscles.rest())), 1, 0.03);
    // Each line along it, from one row of 16 points to the next, still runs forwards.
    const Positions rows = bent.positions().middleCols(1, bent.point_count() - 2);
    for (Eigen::Index first = 0; first + 32 <= rows.cols(); first += 16) {
      const Positions steps = rows.middleCols(first + 16, 16) - rows.middleCols(first, 16);
      EXPECT_GT((steps.rowwise().mean().transpose() * steps).minCoeff(), 0) << angle;
    }
  }
}

TEST(Muscles, FailAFigureWhereAColliderPiercesThem) {
  for (const auto& [height, pierced] : {std::pair(0.3, 0), {0.17, 0}, {0.03, 1}}) {
    const Vec3 centre(0.5, height, 0);
    Geometry particle;
    particle.set_positions(centre);
    particle.set_attribute({"radius", Domain::kPoint, 1, std::vector{0.2F}});
    const Geometry ball =
        test::mapped(test::sphere(32), [&](const Vec3& p) -> Vec3 { return centre + 0.2 * p; });
    for (const Geometry& collider : {particle, ball}) {
      Report report;
      std::ignore = Muscles({straight_muscle()})
                        .pose(held({unmoved(), unmoved()}), {.colliders = {&collider}}, report);
      EXPECT_EQ(report.figures.back().name, "pierced_count");
      EXPECT_EQ(report.figures.back().value, pierced) << height;
      EXPECT_EQ(report.figures.back().is_within_limit(), pierced == 0);
    }
  }
}

TEST(Muscles, CollidersPushThemAside) {
  const double volume = enclosed_volume(muscle_mesh(Muscles({straight_muscle()}).rest()));
  const Vec3 centre(0.5, -0.22, 0);
  Geometry particle;
  particle.set_positions(centre);
  const auto pushed_by = [](const Geometry& collider) {
    return posed_muscle(straight_muscle(), held({unmoved(), unmoved()}),
                        {.colliders = {&collider}});
  };
  EXPECT_THAT([&] { pushed_by(particle); }, is_refused("radius"));
  particle.set_attribute({"radius", Domain::kPoint, 1, std::vector{0.2F}});
  const Geometry ball =
      test::mapped(test::sphere(32), [&](const Vec3& p) -> Vec3 { return centre + 0.2 * p; });
  for (const Geometry& collider : {particle, ball}) {
    const Geometry mesh = muscle_mesh(pushed_by(collider));
    // It began 0.1 deep.
    EXPECT_NEAR((mesh.positions().colwise() - centre).colwise().norm().minCoeff(), 0.2, 0.01);
    EXPECT_NEAR(enclosed_volume(mesh) / volume, 1, 0.005);
  }
  expect_no_pop([&](double t) {
    particle.set_positions(Vec3(0.5, t - 0.5, 0.01));
    return pushed_by(particle);
  });
  EXPECT_EQ(control_points(pushed_by(particle)),
            control_points(Muscles({straight_muscle()}).rest()));
}

TEST(MuscleMesh, IsClosedWithOutwardNormalsAndNames) {
  const Geometry mesh =
      muscle_mesh(Muscles({straight_muscle(), {.path = {{{0, 1, 0}}, {{0, 2, 0}}}}}).rest());
  validate(mesh);
  const CleanMesh cleaned = clean(mesh);
  EXPECT_EQ(cleaned.mesh.vertex_count(), mesh.point_count());
  EXPECT_THAT(twin_edges(cleaned.mesh), testing::Each(testing::Ge(0)));
  EXPECT_THAT(mesh.find_attribute("object")->labels, testing::ElementsAre("biceps", "muscle2"));
  const Positions normals = vertex_normals(cleaned.mesh);
  const auto& given = std::get<0>(mesh.find_attribute("normal")->values);
  for (int point = 0; point < mesh.point_count(); ++point) {
    const Vec3 normal = Eigen::Vector3f::Map(&given[3L * point]).cast<double>();
    EXPECT_GT(normal.dot(normals.col(cleaned.vertex_of_point[point])), 0.98) << point;
  }
}

TEST(MuscleMotion, RidesOnAMesh) {
  const std::vector<Muscle> muscles = {sculpted_muscle()};
  const Geometry rest = test::sphere(12, 0.1);
  const Similarity move = test::random_similarity(3);
  const auto moved = mesh_motion(muscles, rest, [&](double) { return test::mapped(rest, move); });
  // The mesh's points are floats.
  EXPECT_LT(test::largest_gap(control_points(posed_muscle(muscles[0], moved)),
                              move.apply(control_points(Muscles(muscles).rest()))),
            1e-4);

  const Geometry sheet = test::sheet(8);
  const auto stretched = mesh_motion(muscles, sheet, [&](double) {
    return test::mapped(sheet, [](const Vec3& p) { return Vec3(1.3 * p.x(), p.y(), p.z()); });
  });
  const Nurbs longer = posed_muscle(muscles[0], stretched);
  EXPECT_NEAR(control_points(longer).row(0).maxCoeff(), 1.3, 1e-6);
  EXPECT_NEAR(textbook_volume(longer) / textbook_volume(Muscles(muscles).rest()), 1, 1e-5);
  EXPECT_THROW(mesh_motion(muscles, rest, [&](double) { return test::sheet(2); })(0), InputError);
}

TEST(MuscleMotion, TwoJointsCarryAPointRoundTheirHinge) {
  Character arm{.source = "arm.glb"};
  arm.joints = {{.name = "upper"},
                {.name = "lower", .parent = 0, .translation = {1, 0, 0}, .bind = shift_by(1)}};
  arm.joints[1].rotation = Eigen::AngleAxisd(2, Vec3::UnitZ());
  Muscle muscle{
      .name = "triceps",
      .path = {
          {{0, -0.1, 0}, "upper"}, {{1, -0.1, 0}, "upper", "lower"}, {{1.2, -0.1, 0}, "lower"}}};
  const std::vector<Affine3d> maps = skeleton_motion({muscle}, arm)(0);
  ASSERT_EQ(maps.size(), 3U);
  for (int k = 0; k < 3; ++k) EXPECT_TRUE(maps[k].isApprox(turn_about({1, 0, 0}, k), 1e-9)) << k;
  arm.joints[1].scale.setZero();
  EXPECT_TRUE(skeleton_motion({muscle}, arm)(0)[1].matrix().allFinite());
  muscle.path[2].joint = "wrist";
  EXPECT_THAT([&] { std::ignore = skeleton_motion({muscle}, arm); },
              is_refused("triceps", "wrist"));
}

TEST(Muscles, NameBadInput) {
  const auto building = [](void (*spoil)(Muscle&)) {
    Muscle muscle = straight_muscle();
    spoil(muscle);
    return [=] { std::ignore = Muscles({muscle}); };
  };
  EXPECT_THAT(building([](Muscle& m) { m.path.pop_back(); }), is_refused("biceps", "path"));
  EXPECT_THAT(building([](Muscle& m) { m.path[0].position.x() = NAN; }),
              is_refused("biceps", "position"));
  EXPECT_THAT(building([](Muscle& m) { m.radius = -1; }), is_refused("biceps", "radius"));
  EXPECT_THAT(building([](Muscle& m) { m.contraction = 0.8; }),
              is_refused("biceps", "contraction"));
  EXPECT_THAT(building([](Muscle& m) { m.origin_tendon = 0.8; }), is_refused("biceps", "tendon"));
  EXPECT_THAT([] { posed_muscle(straight_muscle(), held({unmoved()})); },
              is_refused("2 attachments"));
  EXPECT_THAT(
      [] {
        posed_muscle(straight_muscle(), held({unmoved(), shift_by(NAN)}));
      },
      is_refused("not finite"));
}

TEST(Tessellation, LiesOnSurfacesOfAnyOrderAndKnots) {
  // Unclamped and uneven along u, with a crease; straight along v.
  NurbsSurface surface{
      "patch", 5, 2, {-3, -2, -1, -0.5, 0, 1, 1, 1, 1, 4, 5, 6, 7, 8}, {2, 2, 3, 5, 5}};
  surface.points.resize(4, 27);
  surface.points << test::random_points(27, 1), test::random_points(27, 2).row(0).array() + 1.5;
  const Geometry mesh = tessellate({.surfaces = {surface}});
  ASSERT_EQ(mesh.point_count(), 33 * 3);
  for (int point = 0; point < mesh.point_count(); ++point) {
    const int column = point % 33;
    const double u = column <= 16 ? column / 16.0 : 1 + 3 * (column - 16) / 16.0;
    EXPECT_LT(
        (mesh.position(point) - textbook_point(surface, u, surface.v_knots[point / 33 + 1])).norm(),
        1e-6);
  }
  surface.v_knots.pop_back();
  EXPECT_THAT(
      [&] {
        std::ignore = tessellate({"in.obj", {}, {surface}});
      },
      is_refused("in.obj", "patch"));
}

}  // namespace
}  // namespace sinew
