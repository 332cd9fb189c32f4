#include "core/geometry/rebinding.h"

#include <gtest/gtest.h>

#include "client/examples/arm.h"
#include "core/creature/skinning.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

Character arm_with_a_morph() {
  Character arm = examples::arm();
  arm.morphs = {{"bump", 0.5, {40, 90}, 0.01F * Points::Identity(3, 2)}};
  return arm;
}

TEST(Rebinding, AMovedCharacterPlaysItsClipMovedInTheSameWay) {
  const Character arm = arm_with_a_morph();
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Similarity move = random_similarity(seed);
    const std::optional<double> seen = seed % 2 == 0 ? std::optional(0.8) : std::nullopt;
    const Geometry still =
        seen ? skinned_mesh(arm, *seen) : deformed(arm.mesh, morphed_positions(arm, {}));
    const Character moved = rebind(arm, mapped(still, move), seen).character;
    validate(moved);
    for (const double seconds : {0.0, 0.5, 1.0}) {
      EXPECT_LT(largest_gap(skinned_mesh(moved, seconds), mapped(skinned_mesh(arm, seconds), move)),
                1e-5)
          << "seed " << seed;
    }
  }
}

TEST(Rebinding, JointsFollowAStretchOfOnePartOfTheMesh) {
  const Character arm = examples::arm();
  const double elbow = arm.joints[arm.joint_index("forearm")].bind.translation().x();
  const auto stretch = [&](const Vec3& p) {
    return Vec3(p.x() + 0.1 * std::tanh(8 * (p.x() - elbow / 2)), 1.5 * p.y(), p.z());
  };
  const Character longer = rebind(arm, mapped(arm.mesh, stretch)).character;
  for (const char* name : {"forearm", "hand"}) {
    const int joint = arm.joint_index(name);
    const Vec3 wanted = stretch(arm.joints[joint].bind.translation());
    EXPECT_LT((longer.joints[joint].bind.translation() - wanted).norm(), 0.003) << name;
  }
}

TEST(Rebinding, APoseBecomesTheBindPose) {
  const Character arm = examples::arm();
  const Similarity move = random_similarity(3);
  const Geometry posed = mapped(skinned_mesh(arm, 1), move);
  Character held =
      rebind_in_pose(arm, posed, 1, {move.rotation, move.scale, move.translation}).character;
  EXPECT_LT(largest_gap(skinned_mesh(held, 1), posed), 1e-5);
  held.channels.clear();
  EXPECT_LT(largest_gap(skinned_mesh(held, 0), posed), 1e-5);
}

}  // namespace
}  // namespace sinew::test
