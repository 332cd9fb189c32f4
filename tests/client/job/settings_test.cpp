#include "client/job/job.h"
#include "tests/support/checks.h"

namespace sinew::test {
namespace {

TEST(Settings, TakeAChoiceWithOrWithoutItsPrefix) {
  for (const std::string word : {"dynamic", "Dynamic", "SOLVER_DYNAMIC"}) {
    client::Rig rig;
    const v1::Skin& skin = *rig.node("skin").mutable_skin();
    job::set_parameter(rig.message, "skin.solver=" + word);
    EXPECT_EQ(skin.solver(), v1::Skin::SOLVER_DYNAMIC) << word;
    EXPECT_THAT([&] { job::set_parameter(rig.message, "skin.solver=quick"); },
                is_refused("quick", "static, dynamic."));
  }
}

TEST(Settings, RefuseANameThatTwoMembersShare) {
  client::Rig rig;
  v1::Muscles& node = *rig.node("arm").mutable_muscles();
  for (const char* name : {"biceps", "triceps", "biceps"}) node.add_muscles()->set_name(name);
  job::set_parameter(rig.message, "arm.muscles.triceps.radius=2");
  EXPECT_EQ(node.muscles(1).radius(), 2);
  EXPECT_THAT([&] { job::set_parameter(rig.message, "arm.muscles.biceps.radius=2"); },
              is_refused("muscles 0 and 2", "biceps"));
}

}  // namespace
}  // namespace sinew::test
