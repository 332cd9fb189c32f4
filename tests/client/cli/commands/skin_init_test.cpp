#include "client/formats/gltf.h"
#include "core/geometry/point_values.h"
#include "core/mesh/weld.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class SkinJob : public testing::Test {
 protected:
  Outcome run(const std::string& output, const Words& more,
              const std::string& folder = "job") const {
    Words words = {"run", scratch_ / (folder + "/job.json"), "-o", scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  Geometry read(const std::string& name) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, Kind::kMesh, ignored);
  }
  void write_example() const {
    ASSERT_EQ(run_sinew({"example", "skin", scratch_ / "job"}).exit_code, 0);
  }

  Scratch scratch_;
};

class SkinInit : public SkinJob, public testing::WithParamInterface<const char*> {};

TEST_P(SkinInit, GivesAJobThatKeepsOrderUvsAndSeams) {
  if (!has_data()) GTEST_SKIP();
  const std::string file = data(std::string("bodies/") + GetParam());
  ASSERT_EQ(run_sinew({"skin", "init", file, "-o", scratch_ / "job"}).exit_code, 0);
  const Outcome outcome = run("{output}.ply", {"--frames", "20", "--output", "skin", "--output",
                                               "skinned", "--output", "muscles"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  formats::Warnings ignored;
  const Geometry rest = formats::read_character(file, "", ignored).mesh;
  const Geometry skin = read("skin.ply");
  ASSERT_EQ(skin.corners, rest.corners);
  EXPECT_EQ(point_values(skin, "uv", 2), point_values(rest, "uv", 2));
  EXPECT_EQ(weld(skin).vertices.cols(), weld(rest).vertices.cols());
  const double moved =
      largest_gap(skin, read("skinned.ply")) / bounds(rest.positions()).sizes().maxCoeff();
  EXPECT_GT(moved, 1e-4);
  EXPECT_LT(moved, 0.05);
  EXPECT_GT(read("muscles.ply").element_count(), 0);
}

INSTANTIATE_TEST_SUITE_P(Characters, SkinInit,
                         testing::Values("makehuman/elbow_flex.glb", "CesiumMan.glb", "Fox.glb"));

TEST_F(SkinJob, SaysSoIfANumberLeavesItsMapAsItIs) {
  write_example();
  EXPECT_THAT(run("plain.obj", {"--frames", "1"}).output, testing::Not(HasSubstr("is painted")));
  EXPECT_THAT(run("set.obj", {"--frames", "1", "--set", "skin.bound=1"}).output,
              HasSubstr("bound is painted"));
}

TEST_F(SkinJob, ResumesFromACheckpointBitForBitAndRefusesAnother) {
  write_example();
  const auto dynamic = [&](const std::string& output, Words more,
                           const std::string& folder = "job") {
    more.insert(more.end(),
                {"--set", "skin.solver=SOLVER_DYNAMIC", "--set", "skin.dynamics.run_up_frames=1"});
    return run(output, more, folder);
  };
  ASSERT_EQ(dynamic("whole.##.ply", {"--frames", "1-12"}).exit_code, 0);
  ASSERT_EQ(dynamic("alone.ply", {"--frames", "12", "--threads", "1"}).exit_code, 0);
  ASSERT_EQ(dynamic("8.checkpoint", {"--frames", "8", "--output", "checkpoint"}).exit_code, 0);
  std::filesystem::rename(scratch_ / "job", scratch_ / "moved");
  const Words resume = {"--frames", "12", "--checkpoint", scratch_ / "8.checkpoint"};
  ASSERT_EQ(dynamic("resumed.ply", resume, "moved").exit_code, 0);
  EXPECT_TRUE(contents(scratch_ / "alone.ply") == contents(scratch_ / "whole.12.ply"));
  EXPECT_TRUE(contents(scratch_ / "resumed.ply") == contents(scratch_ / "whole.12.ply"));

  Words changed = resume;
  changed.insert(changed.end(), {"--set", "skin.mass=2"});
  EXPECT_THAT(dynamic("x.ply", changed, "moved").output, HasSubstr("another set-up"));
  const std::string saved = contents(scratch_ / "8.checkpoint");
  for (const auto& [bytes, cause] :
       {std::pair<std::string, const char*>{saved.substr(0, 4000), "cut off"},
        {"Sinew skin checkpoint 70\n", "its format is 70, and this Sinew's is 2"},
        {"Something else", "not a checkpoint"}}) {
    scratch_.write("8.checkpoint", bytes);
    EXPECT_THAT(dynamic("x.ply", resume, "moved").output, HasSubstr(cause));
  }
  EXPECT_THAT(
      dynamic("x.ply", {"--frames=-3", "--set=skin.dynamics.start_frame=1"}, "moved").output,
      HasSubstr("starts at frame 0"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "x.ply"));
}

TEST_F(SkinJob, NamesAMissingJointAWrongMapAndACharacterWithNoSkin) {
  write_example();
  const auto refusal = [](const Outcome& outcome) {
    return outcome.exit_code == 3 ? outcome.output : "";
  };
  EXPECT_THAT(
      refusal(run("x.obj", {"--frames", "1", "--set", "muscles.muscles.0.path.0.joint=tentacle"})),
      HasSubstr("tentacle"));
  formats::Warnings ignored;
  scratch_.write("job/maps.ply", formats::encode_geometry(sphere(4), "maps.ply", ignored));
  EXPECT_THAT(refusal(run("x.obj", {"--frames", "1"})),
              AllOf(HasSubstr("maps.ply"), HasSubstr("points")));
  for (const char* name : {"ball.glb", "ball.obj"}) {
    const std::string ball =
        scratch_.write(name, formats::encode_geometry(sphere(4), name, ignored));
    EXPECT_THAT(refusal(run_sinew({"skin", "init", ball, "-o", scratch_ / "ball"})),
                AllOf(HasSubstr(name), HasSubstr("skin")));
  }
}

}  // namespace
}  // namespace sinew::test
