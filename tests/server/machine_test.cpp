#include "server/machine.h"

#include <gtest/gtest.h>

#include "tests/support/programs.h"

namespace sinew::test {
namespace {

TEST(Machine, TakesItsCoresAndMemoryFromTheTightestCgroup) {
  const Scratch root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/farm/task", "sys/fs/cgroup/memory/old"})
    std::filesystem::create_directories(root / folder);
  root.write("proc/self/cgroup", "0::/farm/task\n");
  root.write("sys/fs/cgroup/farm/task/memory.max", "max\n");
  root.write("sys/fs/cgroup/farm/task/cpu.max", "max 100000\n");
  EXPECT_GT(server::this_machine(root / "").memory_bytes, 1 << 28);
  root.write("sys/fs/cgroup/farm/memory.max", "5000\n");
  root.write("sys/fs/cgroup/farm/cpu.max", "50000 100000\n");
  EXPECT_EQ(server::this_machine(root / "").memory_bytes, 5000);
  EXPECT_EQ(server::this_machine(root / "").threads, 1);
  root.write("proc/self/cgroup", "4:memory:/old\n");
  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(server::this_machine(root / "").memory_bytes, 7000);
}

}  // namespace
}  // namespace sinew::test
