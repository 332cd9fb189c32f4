#include <gmock/gmock.h>

#include "client/examples/jobs.h"
#include "tests/support/programs.h"
#include "tests/support/tails.h"
#include "tests/support/wigs.h"

namespace sinew::test {
namespace {

class TailPerformance : public testing::TestWithParam<std::tuple<int, int, int>> {};

// Between them, the cases cover every frame.
TEST_P(TailPerformance, HasNoCrossingAndStaysAboveTheGround) {
  const auto [kind, count, layers] = GetParam();
  client::Rig rig = examples::tail_job({count, layers, kind == 4 ? 30.0 : 1.0}).rig;
  if (kind < 5) {
    const v1::Input feather = rig.upload("feather", odd_feather(kind));
    *rig.node("tail").mutable_tail()->mutable_feather() = feather;
  }
  client::BakeOptions bake{.outputs = {"crossings"}};
  for (int frame = 1 + kind; frame <= 120; frame += 6) bake.frames.push_back(frame);
  Service().client.bake(rig, bake, [](const client::Frame& frame) {
    EXPECT_EQ(figure(frame, "crossings"), 0) << frame.time;
    EXPECT_THAT(failed_figures(frame), testing::IsEmpty()) << frame.time;
    EXPECT_THAT(frame.warnings, testing::IsEmpty()) << frame.time;
  });
}

INSTANTIATE_TEST_SUITE_P(Feathers, TailPerformance,
                         testing::Values(std::tuple{0, 100, 4}, std::tuple{1, 163, 5},
                                         std::tuple{2, 163, 5}, std::tuple{3, 100, 4},
                                         std::tuple{4, 100, 4}, std::tuple{5, 163, 5}));

TEST(TailJob, KeepsItsTopologyWhenTheCountHasKeys) {
  client::Rig rig = examples::tail_job({}).rig;
  job::add_track(rig.node("tail"), "count", {{1, 20}, {49, 12}});
  Service().client.bake(rig, {{1, 49}, {"joints"}}, [](const client::Frame& frame) {
    const auto& presence =
        std::get<std::vector<float>>(frame.geometry("joints").find_attribute("presence")->values);
    EXPECT_EQ(presence.size(), 20);
    EXPECT_EQ(std::ranges::count(presence, 1.0F), frame.time == 1 ? 20 : 12);
  });
}

TEST(TailJob, CrossingsArePoorWithNoReportAndNoNodeToMeasureThem) {
  const Scratch scratch;
  const std::string job = scratch.write("job.json", R"({"format_version": 1, "rig": {
    "nodes": [{"name": "tail", "tail": {"translate": {"y": 0.42}, "ground": {}, "fan": 35,
                                        "lift": -10, "spokes": [{}, {"lift": 5}, {}, {}, {}]}}],
    "outputs": [{"name": "feathers", "from": {"node": "tail"}}]}})");
  const Outcome lifted = run_sinew({"run", job, "-o", scratch / "lifted.ply"});
  EXPECT_EQ(lifted.exit_code, 5);
  EXPECT_THAT(lifted.output, testing::HasSubstr("crossings is"));
  EXPECT_TRUE(std::filesystem::exists(scratch / "lifted.ply"));
  EXPECT_EQ(
      run_sinew({"run", job, "--set", "tail.spokes.1.lift=0", "-o", scratch / "a.ply"}).exit_code,
      0);
  const Outcome buried = run_sinew({"run", job, "--set", "tail.spokes.1.lift=0", "--set",
                                    "tail.translate.y=-1", "-o", scratch / "b.ply"});
  EXPECT_EQ(buried.exit_code, 5);
}

TEST(TailJob, ItsOwnRobeIsCheckedWithNoReport) {
  EXPECT_THAT(examples::tail_job({}).checks, testing::ElementsAre("crossings"));
}

TEST(TailJob, ReportsCrossingsAndRefusesBadInput) {
  const Scratch scratch;
  ASSERT_EQ(run_sinew({"tail", "init", "--count", "12", "--layers", "2", "-o", scratch / "job"})
                .exit_code,
            0);
  const auto run = [&](const std::string& setting) {
    return run_sinew({"run", scratch / "job/job.json", "--frames", "30", "--set", setting, "-o",
                      scratch / "a.obj", "--report", scratch / "a.json"});
  };
  EXPECT_EQ(run("tail.seed=3").exit_code, 0);
  EXPECT_THAT(contents(scratch / "a.json"), testing::HasSubstr("crossings"));
  EXPECT_EQ(run("tail.cup=89").exit_code, 5);
  EXPECT_EQ(run("tail.splits.0.at=1.5").exit_code, 3);
  EXPECT_EQ(run_sinew({"tail", "init", "--count", "1000000", "-o", scratch / "many"}).exit_code, 3);
  const std::string flat = scratch.write("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
  const Outcome outcome = run_sinew({"tail", "init", "--feather", flat, "-o", scratch / "flat"});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output,
              testing::AllOf(testing::HasSubstr("flat.obj"), testing::HasSubstr("no length")));
  EXPECT_FALSE(std::filesystem::exists(scratch / "flat"));
}

}  // namespace
}  // namespace sinew::test
