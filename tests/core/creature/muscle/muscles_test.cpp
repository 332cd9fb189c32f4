#include "core/creature/muscles.h"

#include <cmath>

#include "core/creature/tessellation.h"
#include "tests/core/creature/muscle/posed_muscles.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::muscle_tests {
namespace {

using Eigen::Affine3d;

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
    const Similarity move = random_similarity(seed);
    Affine3d scene(move.scale * move.rotation);
    scene.translation() = move.translation;
    EXPECT_LT(largest_gap(control_points(posed_muscle(muscle, flexing(scene))), move.apply(plain)),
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

}  // namespace
}  // namespace sinew::test::muscle_tests
