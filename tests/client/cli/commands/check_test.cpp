#include <gmock/gmock.h>

#include <regex>

#include "sinew/v1/inspection.pb.h"
#include "tests/client/cli/command_line.h"
#include "tests/support/programs.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

using CheckCommand = CommandLine;

TEST_F(CheckCommand, ListsEachDefectByElement) {
  const std::string file = scratch_.write(
      "Méssy file.OBJ",
      "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1e6 0 0\nv 0 0 0\nv 5 0 0\nv 9 0 0\nv 6 1 0\nv 5 4 0\n"
      "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 6 3 4\nf 2 3 1\nf 1 2 2\nf 7 8 9 10\n");
  const v1::Inspection found = inspect(file);
  ASSERT_EQ(found.parts_size(), 1);
  EXPECT_EQ(found.parts(0).point_count(), 10);
  EXPECT_EQ(found.parts(0).face_count(), 7);
  std::map<std::string, std::vector<int>> defects;
  for (const auto& defect : found.parts(0).defects())
    defects[defect.name()] = {defect.first().begin(), defect.first().end()};
  const decltype(defects) expected = {{"unused_points", {4}},  {"unwelded_points", {5}},
                                      {"repeated_faces", {4}}, {"empty_faces", {5}},
                                      {"concave_faces", {6}},  {"open_edges", {6}},
                                      {"loose_parts", {6}},    {"inside_out", {0}}};
  EXPECT_EQ(defects, expected);
  EXPECT_THAT(succeed({"check", file}), HasSubstr("1 faces with no area: face 5"));
}

TEST_F(CheckCommand, ChecksAJobWithoutSolvingIt) {
  succeed({"example", "profile", scratch_ / "job"});
  const v1::Inspection found = inspect(scratch_ / "job/job.json");
  EXPECT_EQ(found.frames(), "1-48");
  EXPECT_THAT(found.outputs(), testing::Contains("surface"));
  const std::string text = contents(scratch_ / "job/job.json");
  scratch_.write("job/job.json",
                 std::regex_replace(text, std::regex(R"("node": "limb")"), R"("node": "lamb")"));
  const Outcome outcome = run_sinew({"check", scratch_ / "job/job.json"});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, HasSubstr("lamb"));
}

}  // namespace
}  // namespace sinew::test
