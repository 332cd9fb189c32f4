#include <gmock/gmock.h>

#include "tests/client/cli/command_line.h"
#include "tests/support/programs.h"

namespace sinew::test {
namespace {

using testing::HasSubstr;

using PackCommand = CommandLine;

TEST_F(PackCommand, APackedJobRunsWithoutItsFilesAndKnowsADamagedArray) {
  succeed({"example", "profile", scratch_ / "job"});
  succeed({"run", scratch_ / "job/job.json", "--frames", "20", "-o", scratch_ / "before.ply"});
  succeed({"pack", scratch_ / "job/job.json", "-o", scratch_ / "packed"});
  std::filesystem::remove_all(scratch_ / "job");
  const Words run = {"run", scratch_ / "packed/job.json", "--frames", "20",
                     "-o",  scratch_ / "after.ply"};
  succeed(run);
  EXPECT_EQ(contents(scratch_ / "after.ply"), contents(scratch_ / "before.ply"));
  for (const auto& array : std::filesystem::directory_iterator(scratch_ / "packed/arrays"))
    std::filesystem::resize_file(array, 4);
  EXPECT_THAT(run_sinew(run).output, HasSubstr("damaged"));
}

}  // namespace
}  // namespace sinew::test
