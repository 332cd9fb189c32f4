#include "core/creature/skinning.h"

#include <tbb/task_arena.h>

#include <numbers>
#include <random>

#include "core/geometry/point_values.h"
#include "tests/support/checks.h"

namespace sinew {
namespace {

using Target = Channel::Target;
using Interpolation = Channel::Interpolation;

/// A hinge at x = 1 that turns a right angle about Z in one second, and a triangle whose points
/// follow the root, both joints and the hinge.
Character hinged_triangle() {
  Character character{.source = "hinge.glb", .joints = {{"root"}, {"hinge", 0, Vec3::UnitX()}}};
  character.joints[1].bind = Eigen::Translation3d(1, 0, 0);
  const float half = std::sqrt(0.5F);
  character.channels = {
      {Target::kRotation, 1, Interpolation::kLinear, {0, 1}, {0, 0, 0, 1, 0, 0, half, half}}};
  character.mesh.kind = Kind::kMesh;
  character.mesh.points = Eigen::Matrix3f{{0, 1, 2}, {0, 1, 0}, {0, 0, 0}};
  character.mesh.add_element(std::array{0, 2, 1});
  character.influences = Eigen::Vector2i(0, 1).replicate(1, 3);
  character.weights = Eigen::MatrixXf{{1, 0.5, 0}, {0, 0.5, 1}};
  return character;
}

double miss_of(const Character& character, double seconds, int point, const Vec3& expected) {
  return (skinned_mesh(character, seconds).position(point) - expected).norm();
}

TEST(Skinning, BlendsJointsAndHoldsStillOutsideTheKeys) {
  Character character = hinged_triangle();
  validate(character);
  EXPECT_EQ(skinned_mesh(character, -5).points, character.mesh.points);
  for (const float sum : {1.0F, 0.3F}) {
    character.weights *= sum;
    EXPECT_LT(miss_of(character, 7, 0, {0, 0, 0}), 1e-6);
    EXPECT_LT(miss_of(character, 7, 1, {0.5, 0.5, 0}), 1e-6);
    EXPECT_LT(miss_of(character, 7, 2, {1, 1, 0}), 1e-6);
  }
  character.weights.setZero();
  EXPECT_EQ(skinned_mesh(character, 1).points, character.mesh.points);
}

TEST(Skinning, TurnsEvenlyAndByTheShortWay) {
  Character character = hinged_triangle();
  for (int sign = 0; sign < 2; ++sign) {
    for (const double t : {0.1, 0.25, 0.8}) {
      const double angle = t * std::numbers::pi / 2;
      EXPECT_LT(miss_of(character, t, 2, {1 + std::cos(angle), std::sin(angle), 0}), 1e-6);
    }
    for (int i = 4; i < 8; ++i) character.channels[0].values[i] *= -1;
  }
}

TEST(Skinning, StepsOnTheFrameOfItsKey) {
  Character character = hinged_triangle();
  for (int frame = 1; frame < 48; ++frame) {
    const auto time = static_cast<float>(frame / 24.0);
    character.channels = {
        {Target::kTranslation, 0, Interpolation::kStep, {0, time}, {0, 0, 0, 0, 0, 5}}};
    EXPECT_EQ(miss_of(character, (frame - 0.01) / 24, 0, {0, 0, 0}), 0) << frame;
    EXPECT_EQ(miss_of(character, frame / 24.0, 0, {0, 0, 5}), 0) << frame;
  }
}

TEST(Skinning, ReproducesACubicFromItsSlopes) {
  Character character = hinged_triangle();
  character.morphs = {{"lift", 0, {0}, Eigen::Vector3f::UnitZ()}};
  // The cube of the time, from 1 to 3. The outer slopes are never used.
  character.channels = {{Target::kMorph, 0, Interpolation::kCubic, {1, 3}, {99, 1, 3, 27, 27, 99}}};
  for (const double t : {1.0, 1.3, 2.0, 2.9, 3.0})
    EXPECT_LT(miss_of(character, t, 0, {0, 0, t * t * t}), 1e-5);
}

TEST(Skinning, MorphsFirstAndThenScalesTurnsAndMoves) {
  Character character = hinged_triangle();
  character.morphs = {{"reach", 0.5, {2}, Eigen::Vector3f(2, 0, 0)}};
  character.joints[1].scale = {3, 1, 1};
  EXPECT_LT(miss_of(character, 1, 2, {1, 6, 0}), 1e-5);
}

TEST(Skinning, KeepsNormalsAtRightAnglesUnderUnevenScale) {
  Character character = hinged_triangle();
  character.weights = Eigen::Vector2f(0, 1).replicate(1, 3);
  character.joints[1].scale = {3, 1, 1};
  character.mesh.set_attribute(
      point_attribute("normal", Vec3(1, 1, 0).normalized().replicate(1, 3)));
  const Geometry posed = skinned_mesh(character, 1);
  EXPECT_TRUE(
      point_values(posed, "normal", 3).col(0).isApprox(Eigen::Vector3f(-3, 1, 0).normalized()));
}

TEST(Skinning, PosesOnlyTheWantedJointsAndThoseAbove) {
  Character character = hinged_triangle();
  character.joints.push_back({"tip", 1, Vec3::UnitX()});
  const JointMotions all = joint_motions(character, 0.4);
  const JointMotions some = joint_motions(character, 0.4, {1});
  EXPECT_EQ(some[1].matrix(), all[1].matrix());
  EXPECT_TRUE(some[2].matrix().isIdentity(0));
  EXPECT_EQ(joint_motions(character, 0.4, {2})[2].matrix(), all[2].matrix());
}

TEST(Skinning, GivesTheSameBitsOnAnyNumberOfThreads) {
  Character character = hinged_triangle();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  const auto draw = [&] { return std::uniform_real_distribution<float>()(random); };
  character.mesh.points = Points::NullaryExpr(3, 20000, draw);
  character.weights = Eigen::MatrixXf::NullaryExpr(2, 20000, draw);
  character.influences = Eigen::Vector2i(0, 1).replicate(1, 20000);
  const auto pose = [&] { return skinned_mesh(character, 0.6).points; };
  EXPECT_TRUE(tbb::task_arena(1).execute(pose) == tbb::task_arena(4).execute(pose));
}

TEST(Skinning, CarriesPartsByTheirNames) {
  const Character character = hinged_triangle();
  Geometry bone = character.mesh;
  const auto carry = [&] { return carried_by_joints(character, bone, 1); };
  EXPECT_THAT(carry, test::is_refused("no objects or groups"));
  bone.set_attribute({"object", Domain::kElement, 1, std::vector{0}, {"femur"}});
  EXPECT_THAT(carry, test::is_refused("hinge.glb", "femur", "root, hinge"));
  bone.set_attribute({"group", Domain::kElement, 1, std::vector{0}, {"hinge"}});
  EXPECT_LT((carry().position(0) - Vec3(1, -1, 0)).norm(), 1e-6);
}

TEST(Skinning, DrawsTheSkeleton) {
  const Geometry lines = skeleton_lines(hinged_triangle(), 1);
  validate(lines);
  EXPECT_THAT(lines.corners, testing::ElementsAre(0, 1));
  EXPECT_THAT(lines.find_attribute("name")->labels, testing::ElementsAre("root", "hinge"));
  EXPECT_EQ(lines.position(1), Vec3::UnitX());
  EXPECT_TRUE(point_values(lines, "axes", 9).col(1).head(3).isApprox(Eigen::Vector3f::UnitY()));
}

TEST(Skinning, NamesWhatIsWrongWithACharacter) {
  const auto expect_refused = [](const char* words, void (*damage)(Character&)) {
    Character character = hinged_triangle();
    damage(character);
    EXPECT_THAT([&] { validate(character); }, test::is_refused("hinge.glb", words));
  };
  expect_refused("no earlier joint", [](Character& c) { c.joints[0].parent = 1; });
  expect_refused("name of an earlier", [](Character& c) { c.joints[1].name = "root"; });
  expect_refused("not finite", [](Character& c) { c.joints[1].scale.x() = NAN; });
  expect_refused("inverted", [](Character& c) { c.joints[1].bind.scale(0); });
  expect_refused("scaled up", [](Character& c) {
    for (Joint& j : c.joints) j.scale *= 1e12;
  });
  expect_refused("back in time", [](Character& c) { c.channels[0].times = {1, 0}; });
  expect_refused("need 8", [](Character& c) { c.channels[0].values.pop_back(); });
  expect_refused("joint 2", [](Character& c) { c.channels[0].index = 2; });
  expect_refused("point 1 follows joint 7", [](Character& c) { c.influences(0, 1) = 7; });
  expect_refused("point 2 has the weight", [](Character& c) { c.weights(0, 2) = -1; });
  expect_refused("3 points", [](Character& c) { c.weights.resize(2, 0); });
  expect_refused("not there", [](Character& c) { c.morphs = {{"m", 0, {3}, Points::Zero(3, 1)}}; });
  EXPECT_THAT([] { return skinned_mesh({.source = "bare.glb"}, 0); },
              test::is_refused("bare.glb", "no skin"));
}

}  // namespace
}  // namespace sinew
