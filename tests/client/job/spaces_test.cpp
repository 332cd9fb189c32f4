#include <gmock/gmock.h>

#include "client/examples/bust.h"
#include "client/formats/formats.h"
#include "client/job/job.h"
#include "client/job/setup.h"
#include "tests/client/cli/command_line.h"
#include "tests/support/shapes.h"

namespace sinew::test {
namespace {

using testing::ElementsAre;

using Spaces = CommandLine;
using UsdSpaces = CommandLine;

TEST_F(UsdSpaces, BringsHairToItsHeadAndLeavesTheResultInTheTargetsSpace) {
  const std::string head = save("head.glb", examples::bust());
  succeed(refit(head, save("hair.ply", bob_), head, "plain.ply"));
  for (const std::string name : {"head.glb", "hair.ply"}) {
    succeed({"convert", scratch_ / name, scratch_ / (name + ".usdc"), "--from-units=m",
             "--to-units=cm", "--to-up=z"});
  }
  succeed(refit(head, scratch_ / "hair.ply.usdc", scratch_ / "head.glb.usdc", "out.usda"));
  const Geometry result = open("out.usda");
  EXPECT_EQ(formats::meters_per_unit(result), 0.01);
  EXPECT_EQ(result.axes.up, Vec3::UnitZ());
  EXPECT_LT(largest_gap(result, mapped(open("plain.ply"), z_up_in_centimetres)), 0.2);
}

TEST_F(Spaces, ConvertsAJobsFilesToItsUnitsWithTheirWidthsAndVelocities) {
  Geometry line = polylines({{{0, 0, 0}, {0, 2, 0}}});
  line.set_attribute({"width", Domain::kPoint, 1, std::vector<float>{1, 2}});
  line.set_attribute({"velocity", Domain::kPoint, 3, std::vector<float>{0, 0, 0, 0, 0, 3}});
  save("line.ply", line);
  const std::string job =
      scratch_.write("job.json", R"({"format_version": 1, "units": "mm", "rig": {
    "nodes": [{"name": "a", "file": {"path": "line.ply", "units": "cm", "mirror": "z"}}],
    "outputs": [{"name": "line", "from": {"node": "a"}}]}})");
  succeed({"run", job, "-o", scratch_ / "out.ply"});
  const Geometry result = open("out.ply");
  EXPECT_EQ(result.position(1), Vec3(0, 20, 0));
  EXPECT_EQ(formats::meters_per_unit(result), 1e-3);
  EXPECT_THAT(std::get<0>(result.find_attribute("width")->values), ElementsAre(10, 20));
  EXPECT_EQ(std::get<0>(result.find_attribute("velocity")->values).back(), -30);
  succeed({"run", job, "-o", scratch_ / "out.glb"});
  EXPECT_NEAR(open("out.glb").position(1).y(), 0.02, 1e-8);
}

TEST_F(Spaces, AnUploadSaysItsUnitWhereverThatIsKnown) {
  const std::string path = save("line.obj", polylines({{{0, 0, 0}, {0, 2, 0}}}));
  client::Rig rig;
  for (const char* name : {"target", "plain", "source", "hair", "unknown"})
    job::add_file(rig, name, path);
  const auto file = [&](const char* name) { return rig.node(name).mutable_file(); };
  file("target")->set_units("cm");
  file("source")->set_units("m");
  file("source")->set_space_of("source");
  file("hair")->set_space_of("source");
  file("unknown")->set_space_of("unknown");
  formats::Warnings ignored;
  job::upload_files(rig, {}, ignored);
  const auto unit = [&](const char* name) {
    return formats::meters_per_unit(
        wire::decode(rig.node(name).upload().value().geometry(), rig.blobs));
  };
  EXPECT_EQ(unit("target"), 0.01);
  EXPECT_EQ(unit("plain"), 0.01);
  EXPECT_EQ(unit("hair"), 1);
  EXPECT_EQ(unit("unknown"), std::nullopt);
}

TEST_F(UsdSpaces, AJobDeclaresItsUpAxisAndMovesNothing) {
  save("line.obj", polylines({{{0, 0, 0}, {0, 0, 2}}}));
  const std::string job = scratch_.write("job.json", R"({"format_version": 1, "up": "z", "rig": {
    "nodes": [{"name": "a", "file": {"path": "line.obj"}}],
    "outputs": [{"name": "line", "from": {"node": "a"}}]}})");
  succeed({"run", job, "-o", scratch_ / "out.usda"});
  EXPECT_EQ(open("out.usda").axes.up, Vec3::UnitZ());
  EXPECT_EQ(open("out.usda").position(1), Vec3(0, 0, 2));
}

}  // namespace
}  // namespace sinew::test
