#include <gmock/gmock.h>

#include <numbers>

#include "client/formats/formats.h"
#include "core/geometry/point_values.h"
#include "tests/client/cli/command_line.h"
#include "tests/support/programs.h"
#include "tests/support/solids.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class BlobMesh : public testing::Test {
 protected:
  Outcome mesh(const std::string& glsl, const std::string& output,
               const Words& more = {"--voxel", "0.05"}) const {
    Words words = {"blob",           "mesh", scratch_.write("my blob.frag", glsl),
                   "--bounds",       "1.5",  "-o",
                   scratch_ / output};
    words.insert(words.end(), more.begin(), more.end());
    return run_sinew(words);
  }
  Geometry read(const std::string& name) const {
    formats::Warnings ignored;
    return formats::read_geometry(scratch_ / name, Kind::kMesh, ignored);
  }

  Scratch scratch_;
};

TEST_F(BlobMesh, WritesFramesWithUniformsPartsAndVelocities) {
  const std::string glsl =
      "\xEF\xBB\xBFuniform vec2 size;\r\n"
      "float sdf_ball(vec3 p) { return length(p - vec3(time, 0, 0)) - size.y; }\r\n"
      "float sdf(vec3 p) { return sdf_ball(p); }\r\n";
  const Outcome outcome = mesh(glsl, "b.##.PLY",
                               {"--uniform", "size=9,0.5", "--frames", "1,13", "--preview",
                                scratch_ / "b.png", "--preview-attribute", "velocity"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.output;
  const Geometry body = read("b.13.PLY");
  EXPECT_NEAR(volume_of(body) / (std::numbers::pi / 6), 1, 0.01);
  EXPECT_NEAR(bounds(body.positions()).center().x(), 0.5, 1e-3);
  EXPECT_NEAR(point_values(body, "velocity", 3).row(0).mean(), 1, 1e-3);
  EXPECT_FLOAT_EQ(point_values(body, "ball", 1).minCoeff(), 1);
  EXPECT_GT(formats::read_png(scratch_ / "b.png").width, 0);
}

TEST_F(BlobMesh, WritesAnEmptyFrameWithAWarning) {
  const Outcome outcome =
      mesh("float sdf(vec3 p) { return 1.; }", "b.ply", {"--preview", scratch_ / "b.png"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, HasSubstr("empty"));
  EXPECT_THAT(contents(scratch_ / "b.ply"), HasSubstr("element vertex 0"));
}

TEST_F(BlobMesh, NamesTheFrameAtWhichAWarningStarts) {
  const Outcome outcome = mesh("float sdf(vec3 p) { return length(p) - .8 + time; }", "b.##.ply",
                               {"--frames", "1,25,26", "--voxel", "0.1"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, HasSubstr("its mesh is empty. (First in frame 25.)"));
  EXPECT_THAT(outcome.output, testing::Not(HasSubstr("First in frame 26")));
}

TEST_F(BlobMesh, NamesTheFileAndLineOfAnErrorAndWritesNothing) {
  const Outcome outcome = mesh("float sdf(vec3 p) {\n  return lenght(p);\n}", "b.obj");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("my blob.frag:2"), HasSubstr("lenght")));
  EXPECT_EQ(mesh("float sdf(vec3 p) { return length(p) - 1.; }", "b.obj",
                 {"--preview", scratch_ / "b.png", "--preview-attribute", "none"})
                .exit_code,
            3);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "b.obj"));
}

}  // namespace
}  // namespace sinew::test
