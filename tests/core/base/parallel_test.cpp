#include "core/base/parallel.h"

#include <gtest/gtest.h>

#include "core/base/stop_scope.h"
#include "core/geometry/errors.h"

namespace sinew::test {
namespace {

TEST(ParallelFor, StopsBetweenBlocks) {
  std::stop_source stop;
  const std::stop_token token = stop.get_token();
  std::atomic<int> blocks = 0;
  const StopScope scope(&token);
  EXPECT_THROW(parallel_for(100'000, 1,
                            [&](int) {
                              ++blocks;
                              stop.request_stop();
                            }),
               Cancelled);
  EXPECT_LT(blocks, 1000);
}

TEST(ParallelFor, EndsWholeThoughTheLoopAroundItFails) {
  const auto block = [](int outer) {
    if (outer == 7) throw Cancelled();
    std::atomic<int> done = 0;
    parallel_for(2000, 1, [&](int) { ++done; });
    EXPECT_EQ(done, 2000);
  };
  for (int round = 0; round < 100; ++round) EXPECT_THROW(parallel_for(12, 1, block), Cancelled);
}

}  // namespace
}  // namespace sinew::test
