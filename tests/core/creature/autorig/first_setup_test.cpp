#include "core/creature/first_setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <set>

#include "client/examples/arm.h"
#include "client/formats/gltf.h"
#include "core/creature/muscles.h"
#include "core/creature/skin.h"
#include "core/geometry/point_values.h"
#include "core/spatial/closest_point.h"
#include "tests/support/checks.h"
#include "tests/support/elbow_measures.h"
#include "tests/support/tube_figure.h"

namespace sinew {
namespace {

using testing::Contains;
using testing::HasSubstr;
using FirstSetupOfBodies = test::WithData;

Character read_body(const std::string& name) {
  std::vector<std::string> warnings;
  return formats::read_character(test::data("bodies/" + name), "", warnings);
}

FirstSetup setup_of(const Character& character) {
  Report report;
  return propose_setup(character, report);
}

std::set<std::string> muscle_names(const FirstSetup& setup) {
  std::set<std::string> names;
  for (const Muscle& muscle : setup.muscles) names.insert(muscle.name);
  return names;
}

std::set<std::string> muscles_on(const std::vector<std::string>& joints) {
  std::set<std::string> names;
  for (const std::string& joint : joints) names.insert({joint + "_flexor", joint + "_extensor"});
  return names;
}

const Muscle& muscle_named(const FirstSetup& setup, const std::string& name) {
  return setup.muscles.at(std::ranges::find(setup.muscles, name, &Muscle::name) -
                          setup.muscles.begin());
}

/// The "bound" of each point whose heaviest joint is this one or below it.
std::vector<float> bound_below(const Character& character, const FirstSetup& setup,
                               const std::string& name) {
  const int top = character.joint_index(name);
  std::vector<float> values;
  for (int p = 0; p < character.mesh.point_count(); ++p) {
    int heaviest = 0;
    character.weights.col(p).maxCoeff(&heaviest);
    int joint = character.influences(heaviest, p);
    while (joint > top) joint = character.joints[joint].parent;
    if (joint == top) values.push_back(point_values(setup.maps, "bound", 1)(0, p));
  }
  return values;
}

auto is_all_bound() {
  return testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(1.0F));
}

TEST_F(FirstSetupOfBodies, PutsMusclesAndClosedBonesInsideTheSkin) {
  for (const auto& [file, least] : {std::pair("makehuman/elbow_flex.glb", 16),
                                    {"CesiumMan.glb", 16},
                                    {"Fox.glb", 16},
                                    {"RiggedFigure.glb", 16},
                                    {"RiggedSimple.glb", 4}}) {
    SCOPED_TRACE(file);
    const Character character = read_body(file);
    const FirstSetup setup = setup_of(character);
    ASSERT_GE(std::ssize(muscle_names(setup)), least);
    const ClosestPointQuery skin(clean(character.mesh).mesh);
    for (const Geometry& inner : {muscle_mesh(Muscles(setup.muscles).rest()), setup.bones}) {
      int outside = 0;
      for (int p = 0; p < inner.point_count(); ++p)
        outside += skin.closest(inner.position(p)).distance >= 0 ? 1 : 0;
      EXPECT_EQ(outside, 0);
    }
    EXPECT_THAT(twin_edges(clean(setup.bones).mesh), testing::Each(testing::Ge(0)));
    EXPECT_NO_THROW((void)carried_by_joints(character, setup.bones, 0.5));
  }
}

TEST_F(FirstSetupOfBodies, FindsTheLimbsAmongTwistJointsAndBindsTheEnds) {
  const Character character = read_body("makehuman/elbow_flex.glb");
  Report report;
  const FirstSetup setup = propose_setup(character, report);
  EXPECT_THAT(report.warnings, testing::IsEmpty());
  EXPECT_EQ(muscle_names(setup),
            muscles_on({"upperarm01_L", "upperarm01_R", "lowerarm01_L", "lowerarm01_R",
                        "upperleg01_L", "upperleg01_R", "lowerleg01_L", "lowerleg01_R"}));
  for (const char* end : {"head", "wrist.L", "wrist.R", "foot.L", "foot.R"})
    EXPECT_THAT(bound_below(character, setup, end), is_all_bound()) << end;
  EXPECT_THAT(bound_below(character, setup, "breast.R"), testing::Each(testing::Lt(1.0F)));
  EXPECT_THAT(bound_below(character, setup, "lowerarm01.R"),
              testing::AllOf(Contains(0.0F), Contains(testing::FloatNear(0.5F, 0.1F))));
  // It faces +Z: the biceps is in front, and the hamstring behind.
  const auto ahead = [&](const std::string& joint) {
    return muscle_named(setup, joint + "_flexor").path[1].position.z() >
           muscle_named(setup, joint + "_extensor").path[1].position.z();
  };
  EXPECT_TRUE(ahead("upperarm01_L") && ahead("upperarm01_R"));
  EXPECT_FALSE(ahead("upperleg01_L") || ahead("upperleg01_R"));
}

TEST_F(FirstSetupOfBodies, BindsAFoxsHeadAndPawsAndWarnsThatItIsCoarse) {
  const Character fox = read_body("Fox.glb");
  Report report;
  const FirstSetup setup = propose_setup(fox, report);
  for (const char* end : {"b_Head_05", "b_LeftHand_011", "b_RightFoot02_022"})
    EXPECT_THAT(bound_below(fox, setup, end), is_all_bound()) << end;
  EXPECT_THAT(report.warnings, Contains(HasSubstr("too coarse")));
}

TEST(FirstSetup, ReadsAStraightStillGameRig) {
  const Character figure = test::tube_figure(Eigen::Affine3d::Identity());
  const FirstSetup setup = setup_of(figure);
  ASSERT_EQ(muscle_names(setup), muscles_on({"arm_l", "arm_r", "forearm_l", "forearm_r", "thigh_l",
                                             "thigh_r", "calf_l", "calf_r"}));
  for (const char* end : {"head", "hand_l", "hand_r", "foot_l", "foot_r", "sword"})
    EXPECT_THAT(bound_below(figure, setup, end), is_all_bound()) << end;
  EXPECT_THAT(bound_below(figure, setup, "arm_twist_l"), testing::Each(0.0F));
  // Only the toes, which point along +Z, say which way it bends.
  EXPECT_GT(muscle_named(setup, "arm_l_flexor").path[1].position.z(), 0);
  EXPECT_LT(muscle_named(setup, "thigh_l_flexor").path[1].position.z(), 0);
}

TEST(FirstSetup, ShortensAFlexorAndKeepsItOutOfTheCrook) {
  Character figure = test::tube_figure(Eigen::Affine3d::Identity());
  std::vector<Muscle> biceps = {muscle_named(setup_of(figure), "arm_l_flexor")};
  biceps[0].lift =
      0;  // The belly is meant to rise. This puts its rings on the curve, which is not.
  const Muscles muscles(biceps);
  Joint& elbow = figure.joints[figure.joint_index("forearm_l")];
  const Vec3 hinge = elbow.bind.translation();
  std::vector<double> lengths;
  for (const int degrees : {0, 30, 60, 90, 125}) {
    elbow.rotation = Eigen::AngleAxisd(degrees * std::numbers::pi / 180, -Vec3::UnitY());
    Report report;
    const NurbsSurface surface =
        muscles.pose(skeleton_motion(biceps, figure), {}, report).surfaces.at(0);
    EXPECT_THAT(report.warnings, testing::IsEmpty());
    // Opposite control points of a ring lie about its centre.
    const int rings = surface.u_count();
    const Positions centres =
        (surface.points.topLeftCorner(3, rings) + surface.points.block(0, 4L * rings, 3, rings)) /
        2;
    lengths.push_back(
        (centres.leftCols(rings - 1) - centres.rightCols(rings - 1)).colwise().norm().sum());
    for (const Vec3 centre : centres.colwise()) {
      const double from_upper = (centre - hinge).cross(Vec3::UnitX()).norm();
      const double from_lower = (centre - hinge).cross(elbow.rotation * Vec3::UnitX()).norm();
      EXPECT_LT(std::min(from_upper, from_lower), 0.8 * test::kTubeArmRadius) << degrees;
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(lengths, std::greater()));
  EXPECT_NEAR(1 - lengths.back() / lengths.front(), 0.225, 0.075);
}

TEST_F(FirstSetupOfBodies, FindsTheSameLimbsTurnedOverInCentimetresWithNoClip) {
  const Eigen::Affine3d move(Eigen::AngleAxisd(2, Vec3(1, 2, -3).normalized()) *
                             Eigen::Scaling(100.0));
  for (const char* file : {"makehuman/elbow_flex.glb", "CesiumMan.glb", "Fox.glb"}) {
    Character character = read_body(file);
    const FirstSetup plain = setup_of(character);
    character.channels.clear();
    character.mesh.set_positions(move * character.mesh.positions());
    for (Joint& joint : character.joints) joint.bind = move * joint.bind;
    const FirstSetup moved = setup_of(character);
    ASSERT_EQ(muscle_names(moved), muscle_names(plain)) << file;
    for (const Muscle& muscle : plain.muscles) {
      const Vec3 up = move.linear() / 100 * muscle.up.value_or(Vec3::Zero());
      EXPECT_GT(up.dot(muscle_named(moved, muscle.name).up.value_or(Vec3::Zero())), 0.7)
          << muscle.name;
    }
  }
}

TEST(FirstSetup, IgnoresUnitsAndOrientation) {
  const FirstSetup plain = setup_of(test::tube_figure(Eigen::Affine3d::Identity()));
  for (const double scale : {0.01, 100.0}) {
    const Eigen::Affine3d move = Eigen::Scaling(scale) * Eigen::Translation3d(3, -1, 2) *
                                 Eigen::AngleAxisd(2 + scale, Vec3(1, 2, -3).normalized());
    const FirstSetup moved = setup_of(test::tube_figure(move));
    ASSERT_EQ(muscle_names(moved), muscle_names(plain));
    // A tenth of a millimetre on a person allows for rays cast in floats.
    for (const Muscle& muscle : plain.muscles) {
      const Muscle& other = muscle_named(moved, muscle.name);
      EXPECT_NEAR(other.radius.value_or(0) / scale, muscle.radius.value_or(1), 1e-4);
      for (std::size_t k = 0; k < muscle.path.size(); ++k)
        EXPECT_LT((move.inverse() * other.path.at(k).position - muscle.path[k].position).norm(),
                  1e-4);
    }
    for (const char* map : {"bound", "slide", "fat_keep", "max_slide", "bend"})
      EXPECT_LT((point_values(moved.maps, map, 1) - point_values(plain.maps, map, 1))
                    .cwiseAbs()
                    .maxCoeff(),
                1e-3)
          << map;
  }
}

TEST(FirstSetup, WarnsWhenEveryBoneHasZeroLength) {
  Character figure = test::tube_figure(Eigen::Affine3d::Identity());
  for (Joint& joint : figure.joints) joint = {.name = joint.name, .parent = joint.parent};
  Report report;
  const FirstSetup setup = propose_setup(figure, report);
  EXPECT_THAT(setup.muscles, testing::IsEmpty());
  EXPECT_THAT(report.warnings, Contains(HasSubstr("no limb")));
  EXPECT_TRUE(point_values(setup.maps, "bound", 1).allFinite());
}

TEST(FirstSetup, RefusesACharacterWithNoSkin) {
  Character figure = test::tube_figure(Eigen::Affine3d::Identity());
  figure.influences.setZero();
  EXPECT_THAT([&] { setup_of(figure); }, test::is_refused("tubes", "no skin", "rigid"));
  const Character bare{.source = "bare.glb", .joints = figure.joints};
  EXPECT_THAT([&] { setup_of(bare); }, test::is_refused("bare.glb", "no skin", "no mesh"));
}

/// `joints` are the shoulder, the elbow and the wrist. Returns the share of the elbow's volume that
/// plain skinning keeps.
double expect_biceps_and_full_elbow(const Character& character,
                                    const std::array<std::string, 3>& joints) {
  constexpr double kFlexed = 1;
  const FirstSetup setup = setup_of(character);
  const Muscles muscles(setup.muscles);
  const Geometry relaxed = muscle_mesh(muscles.rest());
  const Skin skin(character.mesh, setup.maps, {{&relaxed}, {&setup.bones}}, &character, {});

  Report report;
  const Geometry flexed = muscle_mesh(
      muscles.pose(skeleton_motion(setup.muscles, character), {.seconds = kFlexed}, report));
  EXPECT_THAT(report.warnings, testing::IsEmpty());
  SkinPose pose{.joints = joint_motions(character, kFlexed)};
  pose.driven = skinned_positions(character, pose.joints, kFlexed);
  pose.beneath = {flexed.positions(),
                  carried_by_joints(character, setup.bones, kFlexed).positions()};
  const Positions solved = skin.solve(pose, report).positions();

  const test::ElbowMeasures elbow(character, joints[0], joints[1], joints[2]);
  const Eigen::Affine3d& upper_arm =
      pose.joints[character.joints[character.joint_index(joints[1])].parent];
  const double girth = elbow.girth(solved, upper_arm) / elbow.girth(pose.driven, upper_arm);
  const double peak = elbow.peak(solved, upper_arm) / elbow.peak(pose.driven, upper_arm);
  const double rest_volume = elbow.volume(character.mesh.positions());
  const double volume = elbow.volume(solved) / rest_volume;
  const double plain_volume = elbow.volume(pose.driven) / rest_volume;
  fmt::print("Biceps against plain skinning: girth {:+.1f}%, height {:+.1f}%\n", 100 * (girth - 1),
             100 * (peak - 1));
  fmt::print("Elbow volume against rest: {:+.1f}%, and {:+.1f}% in plain skinning\n",
             100 * (volume - 1), 100 * (plain_volume - 1));
  EXPECT_GT(girth, 1.05);
  EXPECT_GT(peak, 1.15);
  EXPECT_NEAR(volume, 1, 0.05);
  return plain_volume;
}

TEST_F(FirstSetupOfBodies, BulgesTheBicepsAndKeepsTheElbowsVolume) {
  EXPECT_LT(expect_biceps_and_full_elbow(read_body("makehuman/elbow_flex.glb"),
                                         {"upperarm01.R", "lowerarm01.R", "wrist.R"}),
            0.9);
}

TEST(FirstSetup, BulgesTheExampleArm) {
  EXPECT_LT(expect_biceps_and_full_elbow(examples::arm(), {"upper_arm", "forearm", "hand"}), 0.95);
}

}  // namespace
}  // namespace sinew
