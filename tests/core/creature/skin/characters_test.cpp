#include <fmt/format.h>

#include <cmath>
#include <map>

#include "client/formats/formats.h"
#include "client/formats/gltf.h"
#include "core/base/scalar.h"
#include "core/creature/first_setup.h"
#include "core/creature/muscles.h"
#include "core/creature/skin.h"
#include "core/spatial/closest_point.h"
#include "tests/core/creature/skin/solved_skins.h"
#include "tests/support/checks.h"
#include "tests/support/shapes.h"

namespace sinew::test::skin_tests {
namespace {

using SkinOfBodies = WithData;

/// A character under its proposed set-up.
struct FleshedCharacter {
  explicit FleshedCharacter(const std::string& file)
      : character(formats::read_character(data("bodies/" + file), "", warnings)) {}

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

TEST_F(SkinOfBodies, FollowsASkeletonThatIsMovedScaledOrCollapsed) {
  for (const char* file : {"CesiumMan.glb", "Fox.glb"}) {
    const FleshedCharacter body(file);
    for (const Similarity& motion : {Similarity(), random_similarity(5), Similarity{.scale = 0}}) {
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
  std::map<double, Positions> slices;  // By height.
  return grid(kSides, kRings, [&](double u, double v) -> Vec3 {
    const double height = std::lerp(bottom, top, v);
    Positions& slice = slices[height];
    if (slice.size() == 0) {
      std::vector<int> near;
      for (int point = 0; point < points.cols(); ++point) {
        if (std::abs(points(2, point) - height) < 3 * margin) near.push_back(point);
      }
      slice = points(Eigen::all, near);
    }
    const Vec3 outward(std::cos(kSkinTurn * u), std::sin(kSkinTurn * u), 0);
    Vec3 centre = bounds(slice).center();
    centre.z() = height;
    const double radius = (outward.transpose() * slice).maxCoeff() - outward.dot(centre);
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
    parts.push_back(
        formats::read_geometry(data("bodies/arm_anatomy/" + name + ".obj"), Kind::kMesh, warnings));
    all = merged(all, parts.back());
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
}  // namespace sinew::test::skin_tests
