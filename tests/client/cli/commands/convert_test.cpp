#include <gmock/gmock.h>

#include "client/examples/arm.h"
#include "core/creature/skinning.h"
#include "tests/client/cli/command_line.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

using ConvertCommand = CommandLine;

TEST_F(ConvertCommand, ConvertsAClipToFramesAndGathersThemAgain) {
  succeed({"example", "skin", scratch_ / "arm"});
  succeed({"convert", scratch_ / "arm/arm.glb", scratch_ / "f/arm.##.ply", "--frames", "1,25"});
  succeed({"convert", scratch_ / "f/arm.##.ply", scratch_ / "all.usdc", "--frames", "25,1"});
  EXPECT_EQ(inspect(scratch_ / "all.usdc").frames(), "1-25");
  succeed({"convert", scratch_ / "all.usdc", scratch_ / "back.##.obj"});
  // glTF repeats the points of a seam after the others.
  const Positions expected = skinned_mesh(examples::arm(), 1).positions();
  EXPECT_LT(
      largest_gap(open("back.25.obj", Kind::kMesh).positions().leftCols(expected.cols()), expected),
      1e-5);
  EXPECT_THAT(succeed({"convert", scratch_ / "all.usdc", scratch_ / "one.obj"}),
              HasSubstr("one pose"));
}

TEST_F(ConvertCommand, ReadsBackHairThatHasTheAxesOfATiltedHead) {
  const Mat3 tilt = Eigen::AngleAxisd(0.3, Vec3(1, 2, 3).normalized()).toRotationMatrix();
  Geometry hair = bob_;
  hair.axes = {tilt.col(1), tilt.col(2)};
  succeed({"convert", save("tilted.ply", hair), scratch_ / "again.ply"});
  const Geometry again = open("again.ply", Kind::kCurves);
  EXPECT_EQ(largest_gap(again.positions(), hair.positions()), 0);
  EXPECT_TRUE(again.axes.rotation().isApprox(tilt));
}

TEST_F(ConvertCommand, DoesNotTakeTheTiltOfAHeadOutOfItsHair) {
  const Mat3 tilt = Eigen::AngleAxisd(0.3, Vec3(1, 2, 3).normalized()).toRotationMatrix();
  Geometry hair = bob_;
  hair.axes = {tilt.col(1), tilt.col(2)};
  const std::string tilted = save("tilted.ply", hair);
  for (const Words& words : {Words{"convert", tilted, scratch_ / "z.ply", "--to-up", "z"},
                             Words{"convert", tilted, scratch_ / "y.glb"}}) {
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.exit_code, 3) << outcome.output;
    EXPECT_THAT(outcome.output, HasSubstr("--from-up and --from-forward"));
  }
  succeed({"convert", tilted, scratch_ / "z.ply", "--to-up", "z", "--from-up", "y",
           "--from-forward", "z"});
  const Mat3 y_up_to_z_up{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  EXPECT_LT(largest_gap(open("z.ply", Kind::kCurves).positions(),
                        Positions(y_up_to_z_up * hair.positions())),
            1e-6);
}

TEST_F(ConvertCommand, NamesAnEmptyOrCutOffFileAndWritesNothing) {
  for (const std::string name : {"a.ply", "a.hair", "a.tfx", "a.glb", "a.usdc"}) {
    const std::string whole = contents(save(name, bob_));
    for (const std::size_t size : {std::size_t{0}, whole.size() / 2}) {
      const Outcome outcome =
          run_sinew({"convert", scratch_.write(name, whole.substr(0, size)), scratch_ / "out.obj"});
      EXPECT_EQ(outcome.exit_code, 3) << outcome.output;
      EXPECT_THAT(outcome.output, HasSubstr(name));
    }
  }
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "out.obj"));
}

}  // namespace
}  // namespace sinew::test
